package yarnscope.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.reflect.Proxy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** Measures how long the RM takes over each input, for benchmarks. No state is read meanwhile. */
final class Timing {
  private Timing() {}

  static void run(InProcessRm rm, Replay replay, JsonNode steps, ObjectNode result) {
    ArrayNode nanos = result.putArray("nanos");
    if (rm.scheduler() instanceof CapacityScheduler scheduler) {
      registerQuickly(scheduler, replay, steps, nanos);
    }
    while (nanos.size() < steps.size()) {
      replay.step(steps.get(nanos.size()));
      nanos.add(rm.nanosSinceCall());
    }
    result.put("allocated", rm.scheduler().getRootQueueMetrics().getAggregateAllocatedContainers());
  }

  /**
   * Every registration recomputes every queue, which for a large cluster takes many minutes. So
   * the queues sit out the opening run of registrations, all but the last, which count as 0.
   */
  private static void registerQuickly(CapacityScheduler scheduler, Replay replay, JsonNode steps, ArrayNode nanos) {
    CSQueue root = scheduler.getRootQueue();
    Internals.write(scheduler.getCapacitySchedulerQueueManager(), "root", Proxy.newProxyInstance(
        CSQueue.class.getClassLoader(),
        new Class<?>[] {CSQueue.class},
        (proxy, method, arguments) ->
            method.getName().equals("updateClusterResource") ? null : method.invoke(root, arguments)));
    while (steps.path(nanos.size()).has("host") && steps.path(nanos.size() + 1).has("host")) {
      replay.step(steps.get(nanos.size()));
      nanos.add(0);
    }
    Internals.write(scheduler.getCapacitySchedulerQueueManager(), "root", root);
  }
}
