<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- 两个团队 -->
  <property><name>yarn.scheduler.capacity.root.queues</name><value>etl, adhoc</value></property>
  <property><name>share</name><value>70</value></property>
  <property>
    <name>yarn.scheduler.capacity.root.etl.capacity</name>
    <value>${share}</value>
  </property>
  <property><name>yarn.scheduler.capacity.root.etl.acl_submit_applications</name><value>carol</value></property>
  <property><name>yarn.scheduler.capacity.root.adhoc.capacity</name><value>30</value></property>
  <property><name>yarn.scheduler.capacity.root.adhoc.queues</name><value>bi,old</value></property>
  <property><name>yarn.scheduler.capacity.root.adhoc.bi.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.adhoc.old.state</name><value>STOPPED</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.accessible-node-labels.gpu.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.queue-mappings</name><value>u:dora:bi</value></property>
</configuration>
