<?xml version="1.0"?>
<configuration>
  <property><name>yarn.resourcemanager.scheduler.monitor.enable</name><value>true</value></property>
</configuration>
