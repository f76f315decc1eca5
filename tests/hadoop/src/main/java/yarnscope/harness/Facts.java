package yarnscope.harness;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/**
 * Reads the RM's state, changing nothing, as a line of {@code field=value} pairs for each subject.
 * tools/conformance/src/facts.rs writes the same lines for the core.
 */
final class Facts {
  /** What each scheduler keeps in its own way. */
  interface OfScheduler {
    void addQueues(Map<String, String> facts);

    String queuePath(SchedulerApplicationAttempt attempt);

    boolean isActive(SchedulerApplicationAttempt attempt);

    Collection<RMContainer> markedForPreemption(SchedulerNode node);

    Set<ContainerId> killable(SchedulerNode node);
  }

  private final InProcessRm rm;
  private final Names names;
  private final OfScheduler scheduler;
  private Map<String, String> reported = Map.of();
  private List<RMContainer> booked = List.of();

  Facts(InProcessRm rm, Names names) {
    this.rm = rm;
    this.names = names;
    scheduler = rm.scheduler() instanceof FairScheduler fair
        ? new FairFacts(fair, names)
        : new CapacityFacts(rm, (CapacityScheduler) rm.scheduler(), names);
  }

  /** The facts that changed since the last call, with null for a subject that is gone. */
  Map<String, String> changes(String reply) {
    Map<String, String> facts = new HashMap<>();
    facts.put("reply", reply);
    addNodes(facts);
    for (int number = 1; number <= names.submissions(); number++) {
      facts.put("app " + number, describe(rm.getRMContext().getRMApps().get(ApplicationId.newInstance(0, number))));
    }
    scheduler.addQueues(facts);

    Map<String, String> changes = new TreeMap<>();
    reported.keySet().stream().filter(subject -> !facts.containsKey(subject)).forEach(gone -> changes.put(gone, null));
    facts.forEach((subject, fields) -> {
      if (!fields.equals(reported.get(subject))) {
        changes.put(subject, fields);
      }
    });
    reported = facts;
    return changes;
  }

  private void addNodes(Map<String, String> facts) {
    // Those that this input took off their nodes are reported once more, with their final state.
    booked.forEach(container -> facts.put(subject(container), "state=" + container.getState()));
    booked = new ArrayList<>();
    for (SchedulerNode node : rm.scheduler().getNodeTracker().getAllNodes()) {
      facts.put("node " + node.getNodeID().getHost(), describe(node));
      Collection<RMContainer> marked = scheduler.markedForPreemption(node);
      Set<ContainerId> killable = scheduler.killable(node);
      for (RMContainer container : node.getCopiedListOfRunningContainers()) {
        booked.add(container);
        String fields = "state=" + container.getState() + " node=" + node.getNodeID().getHost()
            + " ask=" + describe(container.getAllocatedSchedulerKey())
            + " size=" + names.of(container.getAllocatedResource());
        if (!container.completed()) {
          fields += " marked=" + marked.contains(container)
              + " killable=" + killable.contains(container.getContainerId());
        }
        facts.put(subject(container), fields);
      }
    }
  }

  private static String subject(RMContainer container) {
    return "container " + Names.of(container.getContainerId());
  }

  private String describe(SchedulerNode node) {
    RMContainer reserved = node.getReservedContainer();
    String reservation = reserved == null ? "" : Names.of(reserved.getContainerId())
        + ":" + describe(reserved.getReservedSchedulerKey()) + ":" + names.of(reserved.getReservedResource());
    return "booked=" + names.of(node.getAllocatedResource()) + " reservation=" + reservation;
  }

  private String describe(RMApp app) {
    // A submission that the client's call refuses leaves no record.
    if (app == null) {
      return "state=FAILED";
    }
    RMAppAttempt attempt = app.getCurrentAppAttempt();
    SchedulerApplicationAttempt books =
        attempt == null ? null : rm.scheduler().getApplicationAttempt(attempt.getAppAttemptId());
    if (books == null || books.isStopped()) {
      return "state=" + app.getState();
    }
    // The core has one state for an AM that has its container and has yet to register.
    RMAppAttemptState state = attempt.getAppAttemptState() == RMAppAttemptState.LAUNCHED
        ? RMAppAttemptState.ALLOCATED : attempt.getAppAttemptState();
    return "state=" + app.getState() + " queue=" + scheduler.queuePath(books)
        + " priority=" + app.getApplicationPriority().getPriority()
        + " attempt=" + attempt.getAppAttemptId().getAttemptId() + ":" + state
        + " active=" + scheduler.isActive(books)
        + " used=" + names.of(books.getAppAttemptResourceUsage().getAllUsed())
        + " reserved=" + names.of(books.getAppAttemptResourceUsage().getAllReserved())
        + " asks=" + asks(books);
  }

  private String asks(SchedulerApplicationAttempt attempt) {
    List<String> asks = new ArrayList<>();
    for (SchedulerRequestKey key : attempt.getSchedulerKeys()) {
      PendingAsk ask = attempt.getPendingAsk(key, ResourceRequest.ANY);
      if (ask.getCount() > 0) {
        asks.add(describe(key) + ":" + ask.getCount() + "x" + names.of(ask.getPerAllocationResource()));
      }
    }
    return String.join(",", asks);
  }

  private static String describe(SchedulerRequestKey key) {
    return "p" + key.getPriority().getPriority() + "#" + key.getAllocationRequestId();
  }
}
