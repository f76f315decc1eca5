package yarnscope.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/** Speaks for the NodeManagers. */
final class NodeManagers {
  private static final int HTTP_PORT = 8042;

  /** What a NodeManager carries from one heartbeat to the next. */
  private static final class Session {
    final Set<ContainerId> running = new LinkedHashSet<>();
    int responseId;
    MasterKey containerKey;
    MasterKey nodeKey;
  }

  private final InProcessRm rm;
  private final Names names;
  private final Map<NodeId, Session> sessions = new HashMap<>();

  NodeManagers(InProcessRm rm, Names names) {
    this.rm = rm;
    this.names = names;
  }

  /** {@code yarn rmadmin -replaceLabelsOnNode}, unless the host has the label already. */
  void label(JsonNode registration) throws IOException {
    RMNodeLabelsManager labels = rm.getRMContext().getNodeLabelManager();
    NodeId host = NodeId.newInstance(registration.get("host").asText(), 0);
    String label = names.partition(registration.get("partition"));
    Set<String> wanted = label.isEmpty() ? Set.of() : Set.of(label);
    if (!wanted.equals(labels.getLabelsOnNode(host))) {
      labels.replaceLabelsOnNode(Map.of(host, wanted));
      rm.events.drain();
    }
  }

  void register(JsonNode step) throws IOException, YarnException {
    NodeId node = names.node(step.get("node"));
    label(step);
    Racks.OF_HOST.put(node.getHost(), names.rack(step.get("rack")));
    RegisterNodeManagerRequest request = RegisterNodeManagerRequest.newInstance(
        node, HTTP_PORT, names.resource(step.get("capacity")), "", List.of(), List.of());
    request.setNodeStatus(status(node, 0, List.of()));
    RegisterNodeManagerResponse response = rm.getResourceTrackerService().registerNodeManager(request);
    requireNormal(response.getNodeAction(), response.getDiagnosticsMessage());
    Session session = new Session();
    session.containerKey = response.getContainerTokenMasterKey();
    session.nodeKey = response.getNMTokenMasterKey();
    sessions.put(node, session);
  }

  Supplier<String> heartbeat(JsonNode step) throws IOException, YarnException {
    NodeId node = names.node(step.get("node"));
    Session session = sessions.computeIfAbsent(node, unused -> new Session());
    NodeStatus status = status(node, session.responseId, containerStatuses(step, session.running));
    rm.markCall();
    NodeHeartbeatResponse response = rm.getResourceTrackerService()
        .nodeHeartbeat(NodeHeartbeatRequest.newInstance(status, session.containerKey, session.nodeKey, null));
    requireNormal(response.getNodeAction(), response.getDiagnosticsMessage());
    session.responseId = response.getResponseId();
    return () -> "kill=" + Names.set(response.getContainersToCleanup(), Names::of);
  }

  /** Rebuilds the full list from what the input says has changed in it. */
  private List<ContainerStatus> containerStatuses(JsonNode step, Set<ContainerId> running) {
    step.path("vanished").forEach(id -> running.remove(names.container(id)));
    step.path("completed").forEach(exit -> running.remove(names.container(exit.get(0))));
    step.path("started").forEach(id -> running.add(names.container(id)));
    List<ContainerStatus> statuses = new ArrayList<>();
    for (ContainerId id : running) {
      statuses.add(ContainerStatus.newInstance(id, ContainerState.RUNNING, "", ContainerExitStatus.INVALID));
    }
    for (JsonNode exit : step.path("completed")) {
      ContainerId id = names.container(exit.get(0));
      running.remove(id);
      statuses.add(ContainerStatus.newInstance(id, ContainerState.COMPLETE, "", exit.get(1).asInt()));
    }
    return statuses;
  }

  void silence(JsonNode step) {
    SchedulerNode node = rm.scheduler().getSchedulerNode(names.node(step.get("node")));
    if (node != null) {
      Internals.write(node, "lastHeartbeatMonotonicTime", 0L);
    }
  }

  void expire(JsonNode step) {
    silence(step);
    rm.events.post(new RMNodeEvent(names.node(step.get("node")), RMNodeEventType.EXPIRE));
  }

  private static NodeStatus status(NodeId node, int responseId, List<ContainerStatus> containers) {
    NodeHealthStatus healthy = NodeHealthStatus.newInstance(true, "", 0);
    return NodeStatus.newInstance(node, responseId, containers, List.of(), healthy, null, null, null);
  }

  private static void requireNormal(NodeAction action, String diagnostics) throws YarnException {
    if (action != NodeAction.NORMAL) {
      throw new YarnException(diagnostics);
    }
  }
}
