package yarnscope.harness;

import java.util.Collection;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.util.resource.Resources;

/** The facts that only the FairScheduler has. */
record FairFacts(FairScheduler scheduler, Names names) implements Facts.OfScheduler {
  @Override
  public void addQueues(Map<String, String> facts) {
    for (FSQueue queue : scheduler.getQueueManager().getQueues()) {
      facts.put("queue " + queue.getName(), describe(queue));
    }
  }

  @Override
  public String timers() {
    Object loader = Internals.read(scheduler, "allocsLoader");
    return " FairUpdate=" + Internals.read(scheduler, "updateInterval")
        + (Internals.read(loader, "allocFile") == null ? ""
            : " AllocationCheck=" + Internals.read(loader, "reloadIntervalMs"))
        + " next-kill=" + Environment.nextTimer();
  }

  /** Its own sum goes on counting a reservation that it has replaced. No decision reads that sum. */
  @Override
  public Resource reserved(SchedulerApplicationAttempt attempt) {
    return attempt.getReservedContainers().stream().map(RMContainer::getReservedResource)
        .reduce(Resources.none(), Resources::add);
  }

  private String describe(FSQueue queue) {
    String fields = "";
    if (queue instanceof FSLeafQueue leaf) {
      fields = "active-apps=" + leaf.getNumRunnableApps()
          + " am-used=" + names.of(Internals.<Resource>read(leaf, "amResourceUsage")) + " ";
    }
    return fields + "used=" + names.of(queue.getResourceUsage())
        + " guarantee=" + names.of(queue.getMinShare())
        + " maximum=" + names.of(Resources.componentwiseMin(queue.getMaxShare(), scheduler.getClusterResource()))
        + " demand=" + names.of(queue.getDemand())
        + " fair-share=" + names.of(queue.getFairShare())
        + " steady-share=" + names.of(queue.getSteadyFairShare());
  }

  @Override
  public String queuePath(SchedulerApplicationAttempt attempt) {
    return attempt.getQueue().getQueueName();
  }

  @Override
  public boolean isActive(SchedulerApplicationAttempt attempt) {
    return Internals.<Collection<FSAppAttempt>>read(attempt.getQueue(), "runnableApps").contains(attempt);
  }

  @Override
  public Collection<RMContainer> markedForPreemption(SchedulerNode node) {
    return Internals.read(node, "containersForPreemption");
  }

  @Override
  public Set<ContainerId> killable(SchedulerNode node) {
    return Set.of();
  }
}
