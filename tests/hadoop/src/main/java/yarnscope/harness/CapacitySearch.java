package yarnscope.harness;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_CAN_NOT_FIND_CONTAINER_TO_BE_UNRESERVED_WHEN_NEEDED;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.QUEUE_DO_NOT_HAVE_ENOUGH_HEADROOM;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.QUEUE_HIT_MAX_CAPACITY_LIMIT;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.QUEUE_HIT_USER_MAX_CAPACITY_LIMIT;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.QUEUE_NOT_ABLE_TO_ACCESS_PARTITION;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;

/** What the activities of one heartbeat say about one wait. They are a tree: queues, applications, asks, nodes. */
record CapacitySearch(CapacityScheduler scheduler, ActivityNode root, Wait subject) {
  void read() {
    readQueue(root);
    readRival();
  }

  /** Follows the search down to the application, as far as it went. */
  private void readQueue(ActivityNode queue) {
    String said = words(queue);
    String evidence = queue.getName() + ": " + said;
    if (said.equals(QUEUE_NOT_ABLE_TO_ACCESS_PARTITION)) {
      subject.because("label-access", evidence);
    } else if (said.equals(QUEUE_HIT_MAX_CAPACITY_LIMIT)) {
      blameHeadroom(subject.size, evidence);
    }
    for (ActivityNode child : queue.getChildren()) {
      if (child.getName().equals(subject.id)) {
        readApplication(child);
        return;
      }
      if ((leaf().getQueuePath() + ".").startsWith(child.getName() + ".")) {
        readQueue(child);
      }
    }
    if (said.startsWith(QUEUE_DO_NOT_HAVE_ENOUGH_HEADROOM)) {
      // The search of the leaf ended at an application ahead of this one.
      ApplicationId id = ApplicationId.fromString(said.substring(said.lastIndexOf(' ') + 1));
      FiCaSchedulerApp ahead = scheduler.getSchedulerApplications().get(id).getCurrentAppAttempt();
      Wait.outstanding(ahead).filter(key -> Wait.partition(ahead, key).equals(subject.partition)).findFirst()
          .ifPresent(key -> blameHeadroom(Wait.size(ahead, key), evidence));
    }
  }

  private void readApplication(ActivityNode app) {
    if (words(app).equals(QUEUE_HIT_USER_MAX_CAPACITY_LIMIT)) {
      subject.because("user-limit", words(app));
    }
    app.getChildren().stream()
        .filter(ask -> ask.getRequestPriority() == subject.key.getPriority().getPriority()
            && ask.getAllocationRequestId() == subject.key.getAllocationRequestId())
        .forEach(this::readAsk);
  }

  private void readAsk(ActivityNode ask) {
    if (words(ask).equals(QUEUE_DO_NOT_HAVE_ENOUGH_HEADROOM)) {
      blameHeadroom(subject.size, words(ask));
    }
    for (ActivityNode node : ask.getChildren()) {
      // In both cases the node has the room, and only a maximum or the user limit is left to stop the ask.
      boolean isProposed = node.getState() == ActivityState.ALLOCATED;
      if (isProposed || words(node).equals(NODE_CAN_NOT_FIND_CONTAINER_TO_BE_UNRESERVED_WHEN_NEEDED)) {
        String said = isProposed ? "It is proposed, and refused at the commit" : words(node);
        if (!blameMaximum(subject.size, said)) {
          subject.because("user-limit", said + ", though every maximum leaves room");
        }
      }
    }
  }

  /** Hadoop has the same words for a queue's maximum, a full partition and withheld room. Its figures tell which. */
  private void blameHeadroom(Resource ask, String said) {
    if (!blameMaximum(ask, said)) {
      all(root).filter(queue -> words(queue).startsWith(QUEUE_DO_NOT_HAVE_ENOUGH_HEADROOM + " from ")
              && !queue.getName().equals(leaf().getQueuePath()))
          .forEach(queue -> subject.because("room-withheld", said + "; " + queue.getName() + " is blocked before it"));
    }
  }

  private boolean blameMaximum(Resource ask, String said) {
    Map<String, String> found = maximumsInTheWay(scheduler, subject, ask);
    found.forEach((reason, figures) -> subject.because(reason, said + "; " + figures));
    return !found.isEmpty();
  }

  /** The queues up to root that are too near their maximum for the ask, under the reason that each gives. */
  static Map<String, String> maximumsInTheWay(CapacityScheduler scheduler, Wait wait, Resource ask) {
    ResourceCalculator calculator = scheduler.getResourceCalculator();
    Resource total = scheduler.getRMContext().getNodeLabelManager().getResourceByLabel(wait.partition, null);
    Map<String, String> found = new TreeMap<>();
    for (CSQueue queue = (CSQueue) wait.app.getQueue(); queue != null; queue = queue.getParent()) {
      Resource used = queue.getQueueResourceUsage().getUsed(wait.partition);
      Resource maximum = queue.getEffectiveMaxCapacity(wait.partition);
      if (!calculator.fitsIn(Resources.add(used, ask), maximum)
          || Resources.greaterThanOrEqual(calculator, scheduler.getClusterResource(), used, maximum)) {
        found.putIfAbsent(calculator.fitsIn(total, maximum) ? "no-node-fits" : "queue-maximum",
            queue.getQueuePath() + " uses " + used + " of " + maximum + ", and " + ask + " is next");
      }
    }
    return found;
  }

  /** The search ends at the first application that it serves. */
  private void readRival() {
    if (root.getState() != ActivityState.ACCEPTED) {
      return;
    }
    all(root).filter(app -> app.isAppType() && !app.getName().equals(subject.id)).forEach(app -> {
      if (app.getState() == ActivityState.RESERVED) {
        subject.rivals.put("no-node-fits", app.getName() + " reserves the node");
      }
      if (app.getState() == ActivityState.RESERVED || app.getState() == ActivityState.ALLOCATED) {
        subject.rivals.put("its-turn", app.getName() + " is served first");
      }
    });
  }

  private CSQueue leaf() {
    return (CSQueue) subject.app.getQueue();
  }

  private static Stream<ActivityNode> all(ActivityNode activity) {
    return Stream.concat(Stream.of(activity), activity.getChildren().stream().flatMap(CapacitySearch::all));
  }

  private static String words(ActivityNode activity) {
    return Objects.requireNonNullElse(activity.getDiagnostic(), "");
  }
}
