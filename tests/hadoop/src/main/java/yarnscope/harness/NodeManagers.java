package yarnscope.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeDecommissioningEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/** Speaks for the NodeManagers. */
final class NodeManagers {
  private static final int HTTP_PORT = 8042;
  private static final ResourceUtilization IDLE = ResourceUtilization.newInstance(0, 0, 0);

  /** What a NodeManager registers with. */
  record Machine(NodeId id, String rack, String label, Resource capacity, List<NMContainerStatus> containers) {}

  /** What a NodeManager carries from one heartbeat to the next. */
  private static final class Session {
    final Set<ContainerId> running = new LinkedHashSet<>();
    /** Those that it has been ordered to stop. */
    final List<ContainerId> doomed = new ArrayList<>();
    int responseId;
    MasterKey containerKey;
    MasterKey nodeKey;
  }

  private final InProcessRm rm;
  private final Names names;
  private final Map<NodeId, Session> sessions = new LinkedHashMap<>();

  NodeManagers(InProcessRm rm, Names names) {
    this.rm = rm;
    this.names = names;
  }

  void label(JsonNode registration) throws IOException {
    label(registration.get("host").asText(), names.partition(registration.get("partition")));
  }

  /** {@code yarn rmadmin -replaceLabelsOnNode}, unless the host has the label already. */
  private void label(String name, String label) throws IOException {
    RMNodeLabelsManager labels = rm.getRMContext().getNodeLabelManager();
    NodeId host = NodeId.newInstance(name, 0);
    Set<String> wanted = label.isEmpty() ? Set.of() : Set.of(label);
    if (!wanted.equals(labels.getLabelsOnNode(host))) {
      labels.replaceLabelsOnNode(Map.of(host, wanted));
      rm.events.drain();
    }
  }

  void register(JsonNode step) throws IOException, YarnException {
    NodeId node = names.node(step.get("node"));
    register(new Machine(node, names.rack(step.get("rack")), names.partition(step.get("partition")),
        names.resource(step.get("capacity")), List.of()));
  }

  void register(Machine machine) throws IOException, YarnException {
    NodeId node = machine.id;
    label(node.getHost(), machine.label);
    Racks.OF_HOST.put(node.getHost(), machine.rack);
    List<ApplicationId> apps = machine.containers.stream()
        .map(container -> container.getContainerId().getApplicationAttemptId().getApplicationId()).distinct().toList();
    RegisterNodeManagerRequest request =
        RegisterNodeManagerRequest.newInstance(node, HTTP_PORT, machine.capacity, "", machine.containers, apps);
    // The replies were interfaces until 3.0, so they are read by reflection.
    Object response = rm.getResourceTrackerService().registerNodeManager(request);
    requireNormal(Internals.call(response, "getNodeAction"), Internals.call(response, "getDiagnosticsMessage"));
    Session session = new Session();
    session.containerKey = Internals.call(response, "getContainerTokenMasterKey");
    session.nodeKey = Internals.call(response, "getNMTokenMasterKey");
    machine.containers.forEach(container -> session.running.add(container.getContainerId()));
    sessions.put(node, session);
  }

  /** In the order in which they registered. */
  List<NodeId> ids() {
    return List.copyOf(sessions.keySet());
  }

  /** What a node would tell a restarted ResourceManager. */
  Machine machine(NodeId id) {
    SchedulerNode node = rm.scheduler().getSchedulerNode(id);
    List<NMContainerStatus> containers = node.getCopiedListOfRunningContainers().stream()
        .filter(container -> container.getState() == RMContainerState.RUNNING
            || container.getState() == RMContainerState.ACQUIRED)
        .map(container -> report(container.getContainer(), container.getNodeLabelExpression()))
        .toList();
    return new Machine(id, node.getRackName(), node.getPartition(), node.getTotalResource(), containers);
  }

  static NMContainerStatus report(Container running, String label) {
    return NMContainerStatus.newInstance(running.getId(), 0, ContainerState.RUNNING, running.getResource(), "",
        ContainerExitStatus.INVALID, running.getPriority(), Environment.currentTimeMillis(), label,
        ExecutionType.GUARANTEED, running.getAllocationRequestId());
  }

  /** Leaves both sides as if the node had listed the container when it registered. */
  void adopt(Container running) {
    sessions.get(running.getNodeId()).running.add(running.getId());
    RMNode node = rm.getRMContext().getRMNodes().get(running.getNodeId());
    Internals.<Set<ContainerId>>read(node, "launchedContainers").add(running.getId());
  }

  /** A heartbeat that no input describes: what has been collected starts, and only what was killed ends. */
  void beat(NodeId node) throws IOException, YarnException {
    Session session = sessions.get(node);
    List<ContainerStatus> exits = new ArrayList<>();
    for (RMContainer container : rm.scheduler().getSchedulerNode(node).getCopiedListOfRunningContainers()) {
      ContainerId id = container.getContainerId();
      if (container.getState() == RMContainerState.ACQUIRED) {
        session.running.add(id);
      }
      if (container.isAMContainer() && hasUnregistered(id) && session.running.remove(id)) {
        exits.add(ContainerStatus.newInstance(id, ContainerState.COMPLETE, "", ContainerExitStatus.SUCCESS));
      }
    }
    for (ContainerId id : session.doomed) {
      if (session.running.remove(id)) {
        exits.add(ContainerStatus.newInstance(
            id, ContainerState.COMPLETE, "", ContainerExitStatus.KILLED_BY_RESOURCEMANAGER));
      }
    }
    session.doomed.clear();
    List<ContainerStatus> statuses = asRunning(session.running);
    statuses.addAll(exits);
    send(node, session, statuses);
    rm.events.drain();
  }

  private boolean hasUnregistered(ContainerId master) {
    ApplicationId app = master.getApplicationAttemptId().getApplicationId();
    return rm.getRMContext().getRMApps().get(app).getState() == RMAppState.FINISHING;
  }

  Supplier<String> heartbeat(JsonNode step) throws IOException, YarnException {
    NodeId node = names.node(step.get("node"));
    Session session = sessions.computeIfAbsent(node, unused -> new Session());
    List<ContainerId> doomed = send(node, session, containerStatuses(step, session.running));
    return () -> "kill=" + Names.set(doomed, Names::of);
  }

  private List<ContainerId> send(NodeId node, Session session, List<ContainerStatus> containers)
      throws IOException, YarnException {
    NodeStatus status = status(node, session.responseId, containers);
    RMNode known = rm.getRMContext().getRMNodes().get(node);
    boolean isLeaving = known != null && known.getState() == NodeState.DECOMMISSIONING;
    rm.markCall();
    Object response = rm.getResourceTrackerService()
        .nodeHeartbeat(NodeHeartbeatRequest.newInstance(status, session.containerKey, session.nodeKey, null));
    if (isLeaving && Internals.call(response, "getNodeAction") == NodeAction.SHUTDOWN) {
      return List.of();
    }
    requireNormal(Internals.call(response, "getNodeAction"), Internals.call(response, "getDiagnosticsMessage"));
    session.responseId = Internals.call(response, "getResponseId");
    List<ContainerId> doomed = Internals.call(response, "getContainersToCleanup");
    session.doomed.addAll(doomed);
    return doomed;
  }

  /** Rebuilds the full list from what the input says has changed in it. */
  private List<ContainerStatus> containerStatuses(JsonNode step, Set<ContainerId> running) {
    step.path("vanished").forEach(id -> running.remove(names.container(id)));
    step.path("completed").forEach(exit -> running.remove(names.container(exit.get(0))));
    step.path("started").forEach(id -> running.add(names.container(id)));
    List<ContainerStatus> statuses = asRunning(running);
    for (JsonNode exit : step.path("completed")) {
      ContainerId id = names.container(exit.get(0));
      running.remove(id);
      statuses.add(ContainerStatus.newInstance(id, ContainerState.COMPLETE, "", exit.get(1).asInt()));
    }
    return statuses;
  }

  private static List<ContainerStatus> asRunning(Set<ContainerId> running) {
    List<ContainerStatus> statuses = new ArrayList<>();
    for (ContainerId id : running) {
      statuses.add(ContainerStatus.newInstance(id, ContainerState.RUNNING, "", ContainerExitStatus.INVALID));
    }
    return statuses;
  }

  void silence(JsonNode step) {
    SchedulerNode node = rm.scheduler().getSchedulerNode(names.node(step.get("node")));
    if (node != null && Internals.has(node, "getLastHeartbeatMonotonicTime")) {
      Internals.write(node, "lastHeartbeatMonotonicTime", 0L);
    }
  }

  /** What {@code yarn rmadmin -refreshNodes -g} posts for a node on the exclude list. */
  void decommission(JsonNode step) {
    int seconds = step.hasNonNull("timeout") ? step.get("timeout").asInt() / 1000 : -1;
    rm.events.post(new RMNodeDecommissioningEvent(names.node(step.get("node")), seconds));
  }

  void expire(JsonNode step) {
    silence(step);
    rm.events.post(new RMNodeEvent(names.node(step.get("node")), RMNodeEventType.EXPIRE));
  }

  private static NodeStatus status(NodeId node, int responseId, List<ContainerStatus> containers) {
    NodeHealthStatus healthy = NodeHealthStatus.newInstance(true, "", 0);
    return NodeStatus.newInstance(node, responseId, containers, List.of(), healthy, IDLE, IDLE, null);
  }

  private static void requireNormal(NodeAction action, String diagnostics) throws YarnException {
    if (action != NodeAction.NORMAL) {
      throw new YarnException(diagnostics);
    }
  }
}
