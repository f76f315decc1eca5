package yarnscope.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.util.Records;

/** Replays a ticket's story into whichever release is on the class path. */
public final class Tickets {
  private final JsonNode script;
  private final Settings settings;
  private final AnyRelease hadoop;
  private final TicketFacts facts;
  private final Map<Integer, TicketNode> nodes = new HashMap<>();
  private final Map<Integer, ApplicationId> apps = new HashMap<>();
  private final Map<ApplicationAttemptId, TicketMaster> masters = new HashMap<>();

  private Tickets(JsonNode script, Settings settings) throws Exception {
    this.script = script;
    this.settings = settings;
    hadoop = new AnyRelease(settings.atStartUp(script));
    facts = new TicketFacts(hadoop);
  }

  public static void main(String[] arguments) {
    Server.run((script, settings) -> {
      ObjectNode transcript = Server.JSON.createObjectNode();
      ArrayNode answers = transcript.putArray("answers");
      try {
        new Tickets(script, settings).transcribe(answers);
      } catch (Exception | LinkageError e) {
        transcript.put("failure", String.join("\n", ExceptionUtils.getRootCauseStackTrace(e)));
      }
      return transcript;
    });
  }

  private void transcribe(ArrayNode answers) throws Exception {
    Changes changes = new Changes();
    for (JsonNode step : script.get("steps")) {
      Environment.advanceTo(step.get("at").asLong());
      String reply = send(step);
      hadoop.drain();
      Map<String, String> changed = changes.to(facts.read(reply));
      changed.forEach(answers.addObject().putObject("changes")::put);
    }
  }

  private String send(JsonNode step) throws Exception {
    int node = step.path("node").asInt();
    switch (step.get("input").asText()) {
      case "allocate" -> {
        TicketMaster master = masters.get(attempt(step.get("attempt")));
        step.get("asks").forEach(ask ->
            master.need(ask.get("priority").asInt(), resource(ask.get("size")), ask.get("count").asInt()));
        step.get("release").forEach(id -> master.client.releaseAssignedContainer(container(id)));
        return facts.describe(master.allocate());
      }
      case "register-node" ->
          nodes.put(node, new TicketNode(hadoop, step.get("host").asText(), resource(step.get("capacity"))));
      case "node-heartbeat" -> heartbeat(nodes.get(node), step);
      case "expire-node" -> hadoop.post(new RMNodeEvent(nodes.get(node).id, RMNodeEventType.EXPIRE));
      case "submit" -> submit(step);
      case "recover" -> grant(step.get("apps"));
      case "kill-app" -> hadoop.post(new RMAppEvent(apps.get(step.get("app").asInt()), RMAppEventType.KILL));
      case "register-am" -> register(step.get("attempt").get(0).asInt(), attempt(step.get("attempt")));
      case "finish-am" -> masters.get(attempt(step.get("attempt"))).finish();
      case "preemption-monitor" -> Internals.call(AnyRelease.monitorOf(hadoop.rm), "invokePolicy");
      case "fair-update" -> hadoop.update();
      case "deadline" -> Environment.fireDueTimers();
      case "allocation-check" -> { }
      case "refresh" ->
          hadoop.rm.getResourceScheduler().reinitialize(settings.atRefresh(step.get("settings")), hadoop.context);
      default -> throw new IllegalArgumentException("No story has the input " + step.get("input"));
    }
    return "";
  }

  private void heartbeat(TicketNode node, JsonNode step) throws Exception {
    Map<ContainerId, Integer> exits = new LinkedHashMap<>();
    step.get("started").forEach(id -> node.running.add(container(id)));
    step.get("completed").forEach(exit -> exits.put(container(exit.get(0)), exit.get(1).asInt()));
    node.heartbeat(exits);
  }

  private void submit(JsonNode submission) throws Exception {
    ApplicationId id = ApplicationId.newInstance(0, apps.size() + 1);
    apps.put(submission.get("app").asInt(), id);
    ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationId(id);
    context.setQueue(submission.get("queue").asText());
    context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    context.setUnmanagedAM(!submission.hasNonNull("am"));
    context.setResource(context.getUnmanagedAM() ? Resource.newInstance(1024, 1) : resource(submission.get("am")));
    String user = submission.get("user").asText();
    UserGroups.set(user, List.of(user));
    UserGroupInformation.createRemoteUser(user).doAs((PrivilegedExceptionAction<?>)
        () -> hadoop.rm.getClientRMService().submitApplication(SubmitApplicationRequest.newInstance(context)));
    hadoop.drain();
  }

  private TicketMaster register(int app, ApplicationAttemptId id) throws Exception {
    if (hadoop.context.getRMApps().get(id.getApplicationId()).getRMAppAttempt(id).getAppAttemptState()
        == RMAppAttemptState.ALLOCATED) {
      hadoop.post(new RMAppAttemptEvent(id, RMAppAttemptEventType.LAUNCHED));
    }
    boolean removesRequests = !Names.list(script.path("never_remove"), JsonNode::asInt).contains(app);
    masters.put(id, new TicketMaster(hadoop, id, removesRequests));
    return masters.get(id);
  }

  /** Old releases cannot recover containers, so a starting state is asked for and granted, one container at a time. */
  private void grant(JsonNode running) throws Exception {
    for (JsonNode app : running) {
      submit(app.get("submission"));
      int index = app.get("submission").get("app").asInt();
      ApplicationAttemptId attempt = ApplicationAttemptId.newInstance(apps.get(index), 1);
      TicketMaster master = app.get("submission").hasNonNull("am") ? null : register(index, attempt);
      for (JsonNode held : app.get("containers")) {
        TicketNode node = nodes.get(held.get("node").asInt());
        if (master == null) {
          offer(node);
          master = register(index, attempt);
        } else {
          grantTask(master, node, held);
        }
        facts.read("");
        node.running.add(container(held.get("id")));
        node.heartbeat(Map.of());
      }
    }
  }

  private void grantTask(TicketMaster master, TicketNode node, JsonNode held) throws Exception {
    List<String> others = nodes.values().stream().filter(other -> other != node).map(other -> other.id.getHost()).toList();
    master.client.updateBlacklist(others, null);
    master.need(held.get("priority").asInt(), resource(held.get("size")), 1);
    master.allocate();
    offer(node);
    master.client.updateBlacklist(null, others);
    master.allocate();
  }

  private void offer(TicketNode node) throws Exception {
    if (Internals.has(hadoop.scheduler, "updateRootQueueMetrics")) {
      // The FairScheduler serves only the demand that an update has counted.
      Internals.call(hadoop.scheduler, "update");
    }
    node.heartbeat(Map.of());
  }

  private ApplicationAttemptId attempt(JsonNode id) {
    return ApplicationAttemptId.newInstance(apps.get(id.get(0).asInt()), id.get(1).asInt());
  }

  private ContainerId container(JsonNode id) {
    return facts.container(attempt(id), id.get(2).asInt());
  }

  private static Resource resource(JsonNode amounts) {
    return Resource.newInstance(amounts.get(0).asInt(), amounts.get(1).asInt());
  }
}
