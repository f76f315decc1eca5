package yarnscope.harness;

import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.SchedulingEditPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;
import org.apache.hadoop.yarn.util.resource.Resources;

/** The facts that only the CapacityScheduler has. */
record CapacityFacts(InProcessRm rm, CapacityScheduler scheduler, Names names) implements Facts.OfScheduler {
  private static final boolean KEEPS_AMOUNTS =
      Arrays.stream(CSQueue.class.getMethods()).anyMatch(method -> method.getName().equals("getEffectiveCapacity"));

  @Override
  public String timers() {
    String sorting = rm.sorters().stream()
        .map(sorter -> Internals.<Long>call(Internals.read(sorter, "policySpec"), "getSortingInterval"))
        .filter(interval -> interval > 0).map(interval -> " SortNodes=" + interval).findFirst().orElse("");
    SchedulingEditPolicy policy = rm.preemptionPolicy();
    return sorting + (policy == null ? "" : " PreemptionMonitor=" + policy.getMonitoringInterval());
  }

  @Override
  public Resource reserved(SchedulerApplicationAttempt attempt) {
    ResourceUsage usage = attempt.getAppAttemptResourceUsage();
    return Internals.<Map<String, ?>>read(usage, "usages").keySet().stream()
        .map(usage::getReserved).reduce(Resource.newInstance(0, 0), Resources::add);
  }

  @Override
  public void addQueues(Map<String, String> facts) {
    add(scheduler.getRootQueue(), facts);
  }

  private void add(CSQueue queue, Map<String, String> facts) {
    for (String partition : names.partitions()) {
      String subject = "queue " + queue.getQueuePath() + (partition.isEmpty() ? "" : " in " + partition);
      facts.put(subject, describe(queue, partition));
    }
    if (queue.getChildQueues() != null) {
      queue.getChildQueues().forEach(child -> add(child, facts));
    }
  }

  private String describe(CSQueue queue, String partition) {
    ResourceUsage usage = queue.getQueueResourceUsage();
    Resource total = rm.getRMContext().getNodeLabelManager().getResourceByLabel(partition, null);
    String fields = "state=" + queue.getState();
    // The leaves' class differs between releases.
    if (queue.getChildQueues() == null) {
      fields += " active-apps=" + Internals.call(queue, "getNumActiveApplications")
          + " am-used=" + names.of(usage.getAMUsed(partition))
          + " am-limit=" + names.of(usage.getAMLimit(partition));
    }
    // Before 3.1 a queue keeps only its fractions.
    Resource guarantee = KEEPS_AMOUNTS ? queue.getEffectiveCapacity(partition)
        : Resources.multiply(total, queue.getQueueCapacities().getAbsoluteCapacity(partition));
    Resource maximum = KEEPS_AMOUNTS ? queue.getEffectiveMaxCapacity(partition)
        : Resources.multiply(total, queue.getQueueCapacities().getAbsoluteMaximumCapacity(partition));
    return fields + " used=" + names.of(usage.getUsed(partition))
        + " guarantee=" + names.of(guarantee)
        + " maximum=" + names.of(Resources.componentwiseMin(maximum, total))
        + " reserved=" + names.of(usage.getReserved(partition))
        + " pending=" + names.of(usage.getPending(partition));
  }

  @Override
  public String queuePath(SchedulerApplicationAttempt attempt) {
    return ((CSQueue) attempt.getQueue()).getQueuePath();
  }

  @Override
  public boolean isActive(SchedulerApplicationAttempt attempt) {
    // Not `contains`: the set's order depends on usage that may have changed since it was sorted.
    Collection<?> active = Internals.<OrderingPolicy<?>>read(attempt.getQueue(), "orderingPolicy").getSchedulableEntities();
    return active.stream().anyMatch(app -> app == attempt);
  }

  @Override
  public Collection<RMContainer> markedForPreemption(SchedulerNode node) {
    SchedulingEditPolicy policy = rm.preemptionPolicy();
    return policy == null ? Set.of() : Internals.<Map<RMContainer, Long>>read(policy, "preemptionCandidates").keySet();
  }

  @Override
  public Set<ContainerId> killable(SchedulerNode node) {
    return ((FiCaSchedulerNode) node).getKillableContainers().keySet();
  }
}
