package yarnscope.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.PreemptionContainer;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.util.Records;

/** Speaks for the clients and their ApplicationMasters. */
final class Applications {
  private final InProcessRm rm;
  private final Names names;
  private final Map<ApplicationAttemptId, Integer> responseIds = new HashMap<>();
  private final Set<ContainerId> warnedBefore = new HashSet<>();

  Applications(InProcessRm rm, Names names) {
    this.rm = rm;
    this.names = names;
  }

  void submit(JsonNode step) throws IOException, YarnException {
    String user = step.get("user").asText();
    ApplicationSubmissionContext context = submission(step);
    call(UserGroupInformation.createRemoteUser(user),
        () -> rm.getClientRMService().submitApplication(SubmitApplicationRequest.newInstance(context)));
    // The scheduler refuses later than the client's call, by failing the application.
    rm.events.drain();
    RMApp app = app(context.getApplicationId());
    if (app.getState() == RMAppState.FAILED) {
      throw new YarnException(app.getDiagnostics().toString());
    }
  }

  ApplicationSubmissionContext submission(JsonNode step) {
    UserGroups.set(step.get("user").asText(), Names.list(step.path("groups"), JsonNode::asText));
    ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationId(names.newApp(step.get("app")));
    context.setApplicationName(step.get("name").asText());
    context.setQueue(step.get("queue").asText());
    context.setNodeLabelExpression(names.partition(step.path("partition")));
    context.setMaxAppAttempts(step.path("max_attempts").asInt());
    context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    if (step.hasNonNull("priority")) {
      context.setPriority(Priority.newInstance(step.get("priority").asInt()));
    }
    if (step.hasNonNull("am")) {
      ResourceRequest am =
          ResourceRequest.newInstance(Priority.newInstance(0), ResourceRequest.ANY, names.resource(step.get("am")), 1);
      // The default, since 3.0.
      am.setAllocationRequestId(-1);
      context.setAMContainerResourceRequests(new ArrayList<>(List.of(am)));
    } else {
      context.setUnmanagedAM(true);
    }
    return context;
  }

  void kill(JsonNode step) throws IOException, YarnException {
    kill(names.app(step.get("app")));
  }

  void kill(ApplicationId id) throws IOException, YarnException {
    RMApp app = app(id);
    if (app != null) {
      KillApplicationRequest request = KillApplicationRequest.newInstance(app.getApplicationId());
      call(UserGroupInformation.createRemoteUser(app.getUser()),
          () -> rm.getClientRMService().forceKillApplication(request));
    }
  }

  void register(JsonNode step) throws IOException, YarnException {
    register(names.attempt(step.get("attempt")));
  }

  void register(ApplicationAttemptId attempt) throws IOException, YarnException {
    reportLaunch(attempt);
    RegisterApplicationMasterRequest request = RegisterApplicationMasterRequest.newInstance("", 0, "");
    call(master(attempt), () -> rm.getApplicationMasterService().registerApplicationMaster(request));
  }

  void finish(JsonNode step) throws IOException, YarnException {
    FinishApplicationMasterRequest request =
        FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", "");
    call(master(names.attempt(step.get("attempt"))),
        () -> rm.getApplicationMasterService().finishApplicationMaster(request));
  }

  void expire(JsonNode step) {
    ApplicationAttemptId attempt = names.attempt(step.get("attempt"));
    reportLaunch(attempt);
    rm.events.post(new RMAppAttemptEvent(attempt, RMAppAttemptEventType.EXPIRE));
  }

  Supplier<String> allocate(JsonNode step) throws IOException, YarnException {
    AllocateResponse response = allocate(
        names.attempt(step.get("attempt")),
        Names.list(step.path("asks"), this::ask),
        Names.list(step.path("release"), names::container),
        ResourceBlacklistRequest.newInstance(
            Names.list(step.path("blacklist_additions"), names::place),
            Names.list(step.path("blacklist_removals"), names::place)));
    return () -> describe(response);
  }

  AllocateResponse allocate(ApplicationAttemptId attempt, List<ResourceRequest> asks, List<ContainerId> release,
      ResourceBlacklistRequest blacklist) throws IOException, YarnException {
    AllocateRequest request =
        AllocateRequest.newInstance(responseIds.getOrDefault(attempt, 0), 0, asks, release, blacklist);
    AllocateResponse response = call(master(attempt), () -> rm.getApplicationMasterService().allocate(request));
    responseIds.put(attempt, response.getResponseId());
    return response;
  }

  private ResourceRequest ask(JsonNode ask) {
    return ResourceRequest.newBuilder()
        .priority(Priority.newInstance(ask.get("priority").asInt()))
        .allocationRequestId(ask.get("request_id").asLong())
        .resourceName(names.place(ask.get("place")))
        .capability(names.resource(ask.get("size")))
        .numContainers(ask.get("count").asInt())
        .relaxLocality(ask.get("relax_locality").asBoolean())
        .nodeLabelExpression(names.partition(ask.path("partition")))
        .build();
  }

  private String describe(AllocateResponse response) {
    String allocated = response.getAllocatedContainers().stream()
        .map(container -> Names.of(container.getId()))
        .collect(Collectors.joining(","));
    String completed = Names.set(response.getCompletedContainersStatuses(),
        status -> Names.of(status.getContainerId()) + ":" + status.getExitStatus());
    List<PreemptionContainer> warnings = warnings(response.getPreemptionMessage());
    if (rm.scheduler() instanceof FairScheduler) {
      // It repeats each warning in every reply until the kill, which tells an AM nothing new.
      warnings.removeIf(warning -> !warnedBefore.add(warning.getId()));
    }
    String warned = Names.set(warnings, warning -> Names.of(warning.getId()));
    return "allocated=" + allocated + " completed=" + completed + " warned=" + warned
        + " headroom=" + names.of(response.getAvailableResources());
  }

  private static List<PreemptionContainer> warnings(PreemptionMessage message) {
    List<PreemptionContainer> warned = new ArrayList<>();
    if (message != null && message.getContract() != null) {
      warned.addAll(message.getContract().getContainers());
    }
    if (message != null && message.getStrictContract() != null) {
      warned.addAll(message.getStrictContract().getContainers());
    }
    return warned;
  }

  /** What the AM launcher posts once the NodeManager has taken the container. */
  private void reportLaunch(ApplicationAttemptId id) {
    RMApp app = app(id.getApplicationId());
    RMAppAttempt attempt = app == null ? null : app.getRMAppAttempt(id);
    if (attempt != null && attempt.getAppAttemptState() == RMAppAttemptState.ALLOCATED) {
      rm.events.post(new RMAppAttemptEvent(id, RMAppAttemptEventType.LAUNCHED));
      rm.events.drain();
    }
  }

  /** The identity that the RPC server derives from an AM's token. */
  private UserGroupInformation master(ApplicationAttemptId attempt) throws YarnException {
    if (app(attempt.getApplicationId()) == null) {
      throw new YarnException("No token was issued for " + attempt);
    }
    UserGroupInformation master = UserGroupInformation.createRemoteUser(attempt.toString());
    master.addTokenIdentifier(new AMRMTokenIdentifier(attempt, 0));
    return master;
  }

  private RMApp app(ApplicationId id) {
    return rm.getRMContext().getRMApps().get(id);
  }

  private <T> T call(UserGroupInformation caller, PrivilegedExceptionAction<T> rpc)
      throws IOException, YarnException {
    rm.markCall();
    try {
      return caller.doAs(rpc);
    } catch (UndeclaredThrowableException | InterruptedException e) {
      throw new YarnException(e.getCause());
    }
  }
}
