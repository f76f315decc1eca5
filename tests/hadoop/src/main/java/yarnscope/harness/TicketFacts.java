package yarnscope.harness;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;

/**
 * What the stories tell, read from any release. tools/conformance/src/tickets/facts.rs writes the same lines for the
 * core. Releases spend ids differently, so an attempt's containers are numbered in the order of their allocation.
 */
final class TicketFacts {
  private final AnyRelease hadoop;
  private final Map<ApplicationAttemptId, List<ContainerId>> allocated = new HashMap<>();
  private final Set<ContainerId> warned = new HashSet<>();

  TicketFacts(AnyRelease hadoop) {
    this.hadoop = hadoop;
  }

  ContainerId container(ApplicationAttemptId attempt, int number) {
    return allocated.get(attempt).get(number - 1);
  }

  private int number(ContainerId id) {
    List<ContainerId> known = allocated.computeIfAbsent(id.getApplicationAttemptId(), unused -> new ArrayList<>());
    if (!known.contains(id)) {
      known.add(id);
    }
    return known.indexOf(id) + 1;
  }

  String describe(List<AllocateResponse> responses) {
    List<ContainerId> granted = new ArrayList<>();
    List<ContainerId> preempted = new ArrayList<>();
    List<ContainerId> warnings = new ArrayList<>();
    for (AllocateResponse response : responses) {
      response.getAllocatedContainers().forEach(container -> granted.add(container.getId()));
      response.getCompletedContainersStatuses().stream()
          .filter(status -> status.getExitStatus() == ContainerExitStatus.PREEMPTED)
          .forEach(status -> preempted.add(status.getContainerId()));
      // Some releases repeat a warning until the kill.
      warnedOf(response.getPreemptionMessage()).filter(warned::add).forEach(warnings::add);
    }
    return "granted=" + numbers(granted) + " preempted=" + numbers(preempted) + " warned=" + numbers(warnings);
  }

  /** The CapacityScheduler offers a contract, and the FairScheduler a strict one. */
  private static Stream<ContainerId> warnedOf(PreemptionMessage message) {
    return Stream.ofNullable(message).flatMap(sent -> Stream.concat(
            Stream.ofNullable(sent.getContract()).flatMap(contract -> contract.getContainers().stream()),
            Stream.ofNullable(sent.getStrictContract()).flatMap(contract -> contract.getContainers().stream())))
        .map(warning -> warning.getId());
  }

  private String numbers(List<ContainerId> containers) {
    return Names.set(containers, id -> String.valueOf(number(id)));
  }

  Map<String, String> read(String reply) {
    Map<String, String> facts = new HashMap<>(Map.of("reply", reply));
    for (NodeId id : hadoop.context.getRMNodes().keySet()) {
      Object node = hadoop.node(id);
      Resource booked = Internals.callAny(node, List.of("getAllocatedResource", "getUsedResource"));
      RMContainer reserved = Internals.call(node, "getReservedContainer");
      facts.put("node " + id.getHost(), "booked=" + Internals.call(booked, "getMemory") + "/" + booked.getVirtualCores()
          + " reserved-for=" + (reserved == null ? "" : reserved.getApplicationAttemptId().getApplicationId().getId()));
    }
    hadoop.context.getRMApps().forEach((id, app) -> facts.put("app " + id.getId(), describe(app)));
    return facts;
  }

  private String describe(RMApp app) {
    Object attempt = hadoop.attempt(app.getApplicationId());
    if (attempt == null) {
      return "state=" + app.getState();
    }
    List<RMContainer> live = new ArrayList<>(Internals.<Collection<RMContainer>>call(attempt, "getLiveContainers"));
    live.sort(Comparator.comparing(RMContainer::getContainerId));
    List<ResourceRequest> asks = Internals.call(Internals.read(attempt, "appSchedulingInfo"), "getAllResourceRequests");
    asks.removeIf(ask -> !ask.getResourceName().equals(ResourceRequest.ANY) || ask.getNumContainers() == 0);
    return "state=" + app.getState() + " attempt=" + app.getCurrentAppAttempt().getAppAttemptId().getAttemptId()
        + " asks=" + Names.set(asks, ask -> "p" + ask.getPriority().getPriority() + ":" + ask.getNumContainers())
        + " containers=" + Names.set(live, held ->
            number(held.getContainerId()) + ":" + held.getAllocatedNode().getHost() + ":" + held.getState());
  }
}
