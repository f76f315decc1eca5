package yarnscope.harness;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;

/** An ApplicationMaster whose tasks never end. It keeps its asks, and asks again for what it loses. */
final class Master {
  private record Key(Priority priority, long requestId) {}

  /** Each with the count that is outstanding. */
  private final Map<Key, ResourceRequest> asks = new LinkedHashMap<>();
  private final Map<ContainerId, Key> held = new LinkedHashMap<>();
  private ApplicationAttemptId attempt;

  Master(List<ResourceRequest> tasks) {
    tasks.forEach(ask -> asks.put(new Key(ask.getPriority(), ask.getAllocationRequestId()), ask));
  }

  /** Carries on from an AM that has registered, with what the scheduler knows of it. */
  static Master takeOver(SchedulerApplicationAttempt books, Applications apps) throws IOException, YarnException {
    apps.allocate(books.getApplicationAttemptId(), List.of(), List.of(), null);
    Master master =
        new Master(books.getAppSchedulingInfo().getAllResourceRequests().stream().map(ResourceRequest::clone).toList());
    master.attempt = books.getApplicationAttemptId();
    for (RMContainer container : books.getLiveContainers()) {
      if (!container.isAMContainer()) {
        master.hold(container.getContainer(), container.getNodeLabelExpression());
      }
    }
    return master;
  }

  /** A new attempt starts with nothing. The same one registers again after the RM's restart. */
  void register(ApplicationAttemptId id, Applications apps) throws IOException, YarnException {
    if (!id.equals(attempt)) {
      List.copyOf(held.keySet()).forEach(this::lose);
    }
    attempt = id;
    apps.register(id);
    ask(apps);
  }

  /** Collects before it asks, so that a new count never overwrites a grant that it has not seen. */
  void beat(Applications apps) throws IOException, YarnException {
    if (hear(apps.allocate(attempt, List.of(), List.of(), null))) {
      ask(apps);
    }
  }

  private void ask(Applications apps) throws IOException, YarnException {
    List<ResourceRequest> outstanding =
        asks.values().stream().filter(ask -> ask.getNumContainers() > 0).map(ResourceRequest::clone).toList();
    hear(apps.allocate(attempt, outstanding, List.of(), null));
  }

  /** Whether it has lost a container. */
  private boolean hear(AllocateResponse response) {
    for (Container container : response.getAllocatedContainers()) {
      hold(container, null);
      count(key(container), -1);
    }
    List<ContainerId> lost = response.getCompletedContainersStatuses().stream()
        .map(ContainerStatus::getContainerId).distinct().filter(held::containsKey).toList();
    lost.forEach(this::lose);
    return !lost.isEmpty();
  }

  /** It need not have asked: Hadoop can restore a preempted container's request to the next attempt. */
  private void hold(Container container, String label) {
    Key key = key(container);
    held.put(container.getId(), key);
    asks.putIfAbsent(key, ResourceRequest.newBuilder().priority(key.priority).allocationRequestId(key.requestId)
        .capability(container.getResource()).nodeLabelExpression(label).numContainers(0).build());
  }

  private void lose(ContainerId container) {
    count(held.remove(container), 1);
  }

  private void count(Key key, int more) {
    ResourceRequest ask = asks.get(key);
    ask.setNumContainers(Math.max(0, ask.getNumContainers() + more));
  }

  private static Key key(Container container) {
    return new Key(container.getPriority(), container.getAllocationRequestId());
  }
}
