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
import org.apache.hadoop.yarn.api.records.Resource;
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

    /** The intervals of its threads, and its next timer, each after a space. */
    String timers();

    String queuePath(SchedulerApplicationAttempt attempt);

    boolean isActive(SchedulerApplicationAttempt attempt);

    Resource reserved(SchedulerApplicationAttempt attempt);

    Collection<RMContainer> markedForPreemption(SchedulerNode node);

    Set<ContainerId> killable(SchedulerNode node);
  }

  private final InProcessRm rm;
  private final Names names;
  private final OfScheduler scheduler;
  private final String expiries;
  private final Changes state = new Changes();
  private String lastReply;
  private List<RMContainer> booked = List.of();

  Facts(InProcessRm rm, Names names) {
    this.rm = rm;
    this.names = names;
    expiries = "heartbeat=" + Internals.read(rm.getResourceTrackerService(), "nextHeartBeatInterval")
        + " node-expiry=" + expiry(Internals.read(rm, "nmLivelinessMonitor"))
        + " am-expiry=" + expiry(rm.getRMContext().getAMLivelinessMonitor())
        + " container-expiry=" + expiry(rm.getRMContext().getContainerAllocationExpirer());
    scheduler = rm.scheduler() instanceof FairScheduler fair
        ? new FairFacts(fair, names)
        : new CapacityFacts(rm, (CapacityScheduler) rm.scheduler(), names);
  }

  /** The reply, and with {@code withState} the facts that changed since the state was last read. */
  Map<String, String> changes(String reply, boolean withState) {
    Map<String, String> changes = withState ? state.to(read()) : new TreeMap<>();
    if (!reply.equals(lastReply)) {
      changes.put("reply", reply);
    }
    lastReply = reply;
    return changes;
  }

  private Map<String, String> read() {
    Map<String, String> facts = new HashMap<>();
    facts.put("timers", expiries + scheduler.timers());
    addNodes(facts);
    for (int number = 1; number <= names.submissions(); number++) {
      facts.put("app " + number, describe(rm.getRMContext().getRMApps().get(ApplicationId.newInstance(0, number))));
    }
    scheduler.addQueues(facts);
    return facts;
  }

  private static Object expiry(Object monitor) {
    return Internals.read(monitor, "expireInterval");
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
    return "capacity=" + names.of(node.getTotalResource()) + " booked=" + names.of(node.getAllocatedResource())
        + " reservation=" + reservation;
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
        + " reserved=" + names.of(scheduler.reserved(books))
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
