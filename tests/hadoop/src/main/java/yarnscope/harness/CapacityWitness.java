package yarnscope.harness;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.NodeAllocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAMContainerLaunchDiagnosticsConstants;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/** Reads the diagnostic of an application that is not active, and the scheduler's activities for one that is. */
record CapacityWitness(CapacityScheduler scheduler) implements Witness {
  @Override
  public void examine(Wait wait) {
    if (!((FiCaSchedulerApp) wait.app).isRunnable()) {
      wait.because("max-running-apps", "it is not runnable");
    } else if (isActive(wait)) {
      wait.checkRoom(scheduler.getAllNodes(), scheduler.getResourceCalculator()::fitsIn);
    } else if (wait.diagnostics.contains(CSAMContainerLaunchDiagnosticsConstants.QUEUE_AM_RESOURCE_LIMIT_EXCEED)) {
      wait.because("queue-am-limit", wait.diagnostics);
    } else if (wait.diagnostics.contains(CSAMContainerLaunchDiagnosticsConstants.USER_AM_RESOURCE_LIMIT_EXCEED)) {
      wait.because("user-am-limit", wait.diagnostics);
    }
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
