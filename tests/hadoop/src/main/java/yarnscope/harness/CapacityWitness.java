package yarnscope.harness;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.NodeAllocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAMContainerLaunchDiagnosticsConstants;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Reads the diagnostic of an application that is not active, and the scheduler's activities for one that is. */
record CapacityWitness(CapacityScheduler scheduler) implements Witness {
  @Override
  public void examine(Wait wait) {
    if (!((FiCaSchedulerApp) wait.app).isRunnable()) {
      wait.because("max-running-apps", "it is not runnable");
    } else if (isActive(wait)) {
      wait.checkRoom(scheduler.getAllNodes(), scheduler.getResourceCalculator()::fitsIn);
      checkLimits(wait);
    } else if (wait.diagnostics.contains(CSAMContainerLaunchDiagnosticsConstants.QUEUE_AM_RESOURCE_LIMIT_EXCEED)) {
      wait.because("queue-am-limit", wait.diagnostics);
    } else if (wait.diagnostics.contains(CSAMContainerLaunchDiagnosticsConstants.USER_AM_RESOURCE_LIMIT_EXCEED)) {
      wait.because("user-am-limit", wait.diagnostics);
    }
  }

  /** A reservation of its own could be traded against either limit, so then only the activities count. */
  private void checkLimits(Wait wait) {
    if (!wait.app.getReservedContainers().isEmpty()) {
      return;
    }
    AbstractLeafQueue leaf = (AbstractLeafQueue) wait.app.getQueue();
    ResourceCalculator calculator = scheduler.getResourceCalculator();
    Resource cluster = scheduler.getClusterResource();
    Resource held = leaf.getUser(wait.app.getUser()).getUsed(wait.partition);
    Resource limit = leaf.getResourceLimitForActiveUsers(
        wait.app.getUser(), cluster, wait.partition, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
    if (Resources.greaterThan(calculator, cluster, held, limit)) {
      wait.further.put("user-limit", "the user holds " + held + ", and the limit is " + limit);
    }
    wait.further.putAll(CapacitySearch.maximumsInTheWay(scheduler, wait, wait.size));
  }

  @Override
  public void beforeHeartbeat(NodeId node) {
    scheduler.getActivitiesManager().recordNextNodeUpdateActivities(node.toString());
  }

  @Override
  public void afterHeartbeat(NodeId node, Wait wait) {
    Map<NodeId, List<NodeAllocation>> recorded =
        Internals.read(scheduler.getActivitiesManager(), "completedNodeAllocations");
    List<NodeAllocation> searches = recorded.getOrDefault(node, List.of());
    if (isActive(wait) && !searches.isEmpty() && scheduler.getNode(node).getPartition().equals(wait.partition)) {
      // A second search would be for those that borrow the node.
      new CapacitySearch(scheduler, searches.get(0).getRoot(), wait).read();
    }
  }

  private static boolean isActive(Wait wait) {
    return ((AbstractLeafQueue) wait.app.getQueue()).getApplications().stream().anyMatch(app -> app == wait.app);
  }
}
