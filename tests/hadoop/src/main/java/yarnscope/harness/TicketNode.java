package yarnscope.harness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.util.Records;

/** A NodeManager, in the records that every release has. */
final class TicketNode {
  final NodeId id;
  final Set<ContainerId> running = new LinkedHashSet<>();
  private final AnyRelease hadoop;
  /** The replies were interfaces until 3.0, so they are read by reflection. */
  private final Object keys;
  private int responseId;

  TicketNode(AnyRelease hadoop, String host, Resource capacity) throws IOException, YarnException {
    this.hadoop = hadoop;
    id = NodeId.newInstance(host, Names.PORT);
    Racks.OF_HOST.put(host, "/rack");
    RegisterNodeManagerRequest request = Records.newRecord(RegisterNodeManagerRequest.class);
    request.setNodeId(id);
    request.setResource(capacity);
    keys = hadoop.rm.getResourceTrackerService().registerNodeManager(request);
  }

  /** {@code exits} gives each container's exit status. */
  void heartbeat(Map<ContainerId, Integer> exits) throws IOException, YarnException {
    running.removeAll(exits.keySet());
    List<ContainerStatus> containers = new ArrayList<>();
    running.forEach(container ->
        containers.add(ContainerStatus.newInstance(container, ContainerState.RUNNING, "", ContainerExitStatus.INVALID)));
    exits.forEach((container, status) ->
        containers.add(ContainerStatus.newInstance(container, ContainerState.COMPLETE, "", status)));
    NodeStatus status = Records.newRecord(NodeStatus.class);
    status.setNodeId(id);
    status.setResponseId(responseId);
    status.setContainersStatuses(containers);
    status.setNodeHealthStatus(NodeHealthStatus.newInstance(true, "", 0));
    NodeHeartbeatRequest request = Records.newRecord(NodeHeartbeatRequest.class);
    request.setNodeStatus(status);
    request.setLastKnownContainerTokenMasterKey(Internals.call(keys, "getContainerTokenMasterKey"));
    request.setLastKnownNMTokenMasterKey(Internals.call(keys, "getNMTokenMasterKey"));
    responseId = Internals.call(hadoop.rm.getResourceTrackerService().nodeHeartbeat(request), "getResponseId");
    hadoop.drain();
  }
}
