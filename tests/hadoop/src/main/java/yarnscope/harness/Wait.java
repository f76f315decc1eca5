package yarnscope.harness;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/** An application's first outstanding ask, and what Hadoop shows to be in its way. */
final class Wait {
  final SchedulerApplicationAttempt app;
  final SchedulerRequestKey key;
  final Resource size;
  final String partition;
  final String diagnostics;

  @JsonProperty("app")
  final String id;

  /** The containers that it has. */
  @JsonProperty
  final int holds;

  /** Limits that bind too by Hadoop's own figures, though its search may have ended before it came to them. */
  @JsonProperty
  final Map<String, String> further = new TreeMap<>();

  /** That another application was served first. It is a cause only where there is no other. */
  final Map<String, String> rivals = new TreeMap<>();

  private final Map<String, String> obstacles = new TreeMap<>();

  private Wait(SchedulerApplicationAttempt app, SchedulerRequestKey key, String diagnostics) {
    this.app = app;
    this.key = key;
    this.diagnostics = diagnostics;
    id = app.getApplicationId().toString();
    size = size(app, key);
    partition = partition(app, key);
    holds = app.getLiveContainers().size();
  }

  static Optional<Wait> of(SchedulerApplicationAttempt app, RMAppAttempt attempt) {
    return outstanding(app).findFirst().map(key -> new Wait(app, key, attempt.getDiagnostics()));
  }

  static Stream<SchedulerRequestKey> outstanding(SchedulerApplicationAttempt app) {
    return app.getSchedulerKeys().stream().filter(key -> app.getOutstandingAsksCount(key) > 0);
  }

  static Resource size(SchedulerApplicationAttempt app, SchedulerRequestKey key) {
    return app.getPendingAsk(key, ResourceRequest.ANY).getPerAllocationResource();
  }

  static String partition(SchedulerApplicationAttempt app, SchedulerRequestKey key) {
    return app.getAppPlacementAllocator(key).getPrimaryRequestedNodePartition();
  }

  /** Under each reason that would be a true answer, Hadoop's words or figures for it. */
  @JsonProperty
  Map<String, String> causes() {
    return obstacles.isEmpty() ? rivals : obstacles;
  }

  void because(String reason, String evidence) {
    obstacles.putIfAbsent(reason, evidence);
  }

  /** Both schedulers pass over a node that is reserved, and ask no queue about one that is full. */
  void checkRoom(List<? extends SchedulerNode> nodes, BiPredicate<Resource, Resource> fits) {
    if (nodes.stream().noneMatch(node -> node.getPartition().equals(partition)
        && node.getReservedContainer() == null && fits.test(size, node.getUnallocatedResource()))) {
      because("no-node-fits", "no node without a reservation has " + size + " free");
    }
  }
}
