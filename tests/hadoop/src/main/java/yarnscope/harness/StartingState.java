package yarnscope.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.ApplicationAttemptStateData;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.ApplicationStateData;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/**
 * Enters a scenario's starting state through Hadoop's work-preserving recovery: the applications are in the state
 * store, the nodes report their containers, and the AMs register again.
 */
record StartingState(InProcessRm rm, Names names, NodeManagers nodes, Applications apps) {
  void enter(JsonNode step) throws IOException, YarnException {
    for (JsonNode app : step.get("apps")) {
      store(app);
    }
    rm.recoverApplications(() -> step.get("apps").forEach(app -> app.get("containers").forEach(this::report)));
    for (JsonNode app : step.get("apps")) {
      if (app.get("registered").asBoolean()) {
        ApplicationAttemptId attempt = firstAttempt(app);
        // A new epoch would keep new containers' ids apart from these. The core counts on instead.
        AppSchedulingInfo info = rm.scheduler().getApplicationAttempt(attempt).getAppSchedulingInfo();
        Internals.<AtomicLong>read(info, "containerIdCounter").set(app.get("containers").size());
        apps.register(attempt);
        rm.events.drain();
      }
    }
    if (rm.scheduler() instanceof FairScheduler) {
      // A node's report wakes the update thread.
      rm.scheduler().update();
    }
  }

  /** A stored submission has been given its queue and its priority. */
  private void store(JsonNode app) throws YarnException {
    JsonNode submission = app.get("submission");
    String user = submission.get("user").asText();
    ApplicationSubmissionContext context = apps.submission(submission);
    ApplicationPlacementContext place = rm.getRMContext().getQueuePlacementManager().placeApplication(context, user);
    if (place != null) {
      context.setQueue(place.hasParentQueue() ? place.getParentQueue() + "." + place.getQueue() : place.getQueue());
    }
    context.setPriority(rm.scheduler().checkAndGetApplicationPriority(context.getPriority(),
        UserGroupInformation.createRemoteUser(user), context.getQueue(), context.getApplicationId()));

    long now = Environment.currentTimeMillis();
    ApplicationStateData state = ApplicationStateData.newInstance(now, now, context, user);
    if (app.get("registered").asBoolean()) {
      Container master = context.getUnmanagedAM() ? null : container(app.get("containers").get(0));
      state.attempts.put(firstAttempt(app),
          ApplicationAttemptStateData.newInstance(firstAttempt(app), master, null, now, Map.of(), Map.of(), 0));
    }
    rm.stored().put(context.getApplicationId(), state);
  }

  private void report(JsonNode held) {
    Container container = container(held);
    RMNode node = rm.getRMContext().getRMNodes().get(container.getNodeId());
    String label = rm.scheduler().getSchedulerNode(node.getNodeID()).getPartition();
    rm.scheduler().recoverContainersOnNode(List.of(NodeManagers.report(container, label)), node);
    nodes.adopt(container);
    // Recovery leaves the application's use at zero in a fair ordering. A stated start stands for ordinary grants.
    RMContainer recovered = rm.scheduler().getRMContainer(container.getId());
    if (rm.scheduler().getApplicationAttempt(recovered.getApplicationAttemptId()) instanceof FiCaSchedulerApp app) {
      Internals.<OrderingPolicy<FiCaSchedulerApp>>call(app.getQueue(), "getOrderingPolicy").containerAllocated(app, recovered);
    }
  }

  private Container container(JsonNode held) {
    Container container = Container.newInstance(names.container(held.get("id")), names.node(held.get("node")), "",
        names.resource(held.get("size")), Priority.newInstance(held.get("priority").asInt()), null);
    container.setAllocationRequestId(held.get("request_id").asLong());
    return container;
  }

  private ApplicationAttemptId firstAttempt(JsonNode app) {
    return ApplicationAttemptId.newInstance(names.app(app.get("submission").get("app")), 1);
  }
}
