package yarnscope.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshQueuesRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.AllocationFileLoaderService;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/**
 * A ResourceManager that an operator looks at and changes, one command at a time.
 * tools/conformance/src/live/cluster.rs gives the commands.
 *
 * <p>Once its script has ended, nothing new is submitted and no container ends unless it is killed.
 * Nodes and AMs heartbeat every second, and the scheduler's threads run when they are due.
 */
final class LiveCluster {
  private static final long TICK_MS = 100;
  private static final long SECOND_MS = 1000;

  private final Settings settings;
  private final Map<ApplicationId, Master> masters = new HashMap<>();
  private WebReplies web;
  private JsonNode script;
  private Path files;
  private Names names;
  private InProcessRm rm;
  private Replay replay;

  LiveCluster(Settings settings) {
    this.settings = settings;
  }

  Object obey(JsonNode command) throws Exception {
    String name = command.get("command").asText();
    switch (name) {
      case "run" -> {
        return run(command.get("seconds").asInt());
      }
      case "replies" -> {
        web = web == null ? new WebReplies() : web;
        return web.of(rm);
      }
      case "waits" -> {
        return waits();
      }
      case "resubmit" -> {
        return resubmit(command).toString();
      }
      case "start" -> start(command.get("script"), Path.of(command.get("files").asText()));
      case "refresh" -> rm.getRMContext().getRMAdminService().refreshQueues(RefreshQueuesRequest.newInstance());
      case "restart" -> restart();
      case "add-node" -> replay.nodes.register(new NodeManagers.Machine(
          NodeId.newInstance(command.get("host").asText(), Names.PORT), NetworkTopology.DEFAULT_RACK,
          command.get("label").asText(), names.resource(command.get("capacity")), List.of()));
      default -> throw new IllegalArgumentException("Unknown command " + name);
    }
    rm.events.drain();
    return null;
  }

  private void start(JsonNode newScript, Path directory) throws IOException, YarnException {
    if (rm != null) {
      rm.stop();
    }
    script = newScript;
    files = directory;
    names = new Names(script);
    rm = new InProcessRm();
    replay = new Replay(rm, settings, names);
    rm.boot(settings.fromFiles(files));
    replay.addLabels(script);
    script.get("steps").forEach(replay::step);
    Environment.advanceTo((Environment.now() / SECOND_MS + 1) * SECOND_MS);
    masters.clear();
    for (RMAppAttempt attempt : attempts()) {
      if (attempt.getAppAttemptState() == RMAppAttemptState.RUNNING) {
        masters.put(attempt.getAppAttemptId().getApplicationId(), Master.takeOver(books(attempt), replay.apps));
      }
    }
  }

  /** Work-preserving: the new RM reads the store, and the nodes tell it what they run. */
  private void restart() throws Exception {
    List<NodeManagers.Machine> machines = replay.nodes.ids().stream().map(replay.nodes::machine).toList();
    InProcessRm stopped = rm;
    stopped.stop();
    rm = new InProcessRm();
    replay = new Replay(rm, settings, names);
    rm.bootAfter(stopped, settings.fromFiles(files));
    replay.addLabels(script);
    rm.recover();
    for (NodeManagers.Machine machine : machines) {
      replay.nodes.register(machine);
      rm.events.drain();
    }
  }

  /** Kills an application, and submits it as before but for its sizes. */
  private ApplicationId resubmit(JsonNode command) throws IOException, YarnException {
    ApplicationId old = ApplicationId.fromString(command.get("app").asText());
    ObjectNode submission = Names.list(script.get("steps"), ObjectNode.class::cast).stream()
        .filter(step -> step.get("input").asText().equals("submit") && names.app(step.get("app")).equals(old))
        .findFirst().orElseThrow().deepCopy();
    replay.apps.kill(old);
    rm.events.drain();
    submission.put("app", -1).set("am", command.get("am"));
    replay.apps.submit(submission);
    ApplicationId id = names.app(submission.get("app"));
    List<ResourceRequest> asks = new ArrayList<>();
    for (JsonNode tasks : command.get("tasks")) {
      asks.add(ResourceRequest.newBuilder().priority(Priority.newInstance(tasks.get("priority").asInt()))
          .allocationRequestId(asks.size()).capability(names.resource(tasks.get("size")))
          .numContainers(tasks.get("count").asInt()).nodeLabelExpression(tasks.get("label").textValue()).build());
    }
    masters.put(id, new Master(asks));
    return id;
  }

  /** How many containers each application holds at the end of each second. */
  private Map<String, int[]> run(int seconds) throws IOException, YarnException {
    Map<String, int[]> held = new TreeMap<>();
    for (int second = 0; second < seconds; second++) {
      for (NodeId node : replay.nodes.ids()) {
        replay.nodes.beat(node);
      }
      finishSecond();
      for (RMAppAttempt attempt : attempts()) {
        held.computeIfAbsent(name(attempt), unused -> new int[seconds])[second] =
            books(attempt).getLiveContainers().size();
      }
    }
    return held;
  }

  /** Why each application waits now, as Hadoop shows it in the next second. */
  private List<Wait> waits() throws IOException, YarnException {
    Witness witness = rm.scheduler() instanceof FairScheduler fair
        ? new FairWitness(fair)
        : new CapacityWitness((CapacityScheduler) rm.scheduler());
    List<Wait> waits = attempts().stream().flatMap(attempt -> Wait.of(books(attempt), attempt).stream()).toList();
    waits.forEach(witness::examine);
    for (NodeId node : replay.nodes.ids()) {
      witness.beforeHeartbeat(node);
      replay.nodes.beat(node);
      waits.forEach(wait -> witness.afterHeartbeat(node, wait));
    }
    finishSecond();
    return waits;
  }

  private void finishSecond() throws IOException, YarnException {
    for (RMAppAttempt attempt : attempts()) {
      ApplicationAttemptId id = attempt.getAppAttemptId();
      Master master = masters.computeIfAbsent(id.getApplicationId(), unused -> new Master(List.of()));
      switch (attempt.getAppAttemptState()) {
        case ALLOCATED, LAUNCHED -> master.register(id, replay.apps);
        case RUNNING -> master.beat(replay.apps);
        default -> {}
      }
      rm.events.drain();
    }
    for (long passed = 0; passed < SECOND_MS; passed += TICK_MS) {
      Environment.advanceTo(Environment.now() + TICK_MS);
      tick();
    }
  }

  private void tick() {
    Environment.fireDueTimers();
    rm.events.drain();
    if (rm.preemptionPolicy() != null && isDue(rm.preemptionPolicy().getMonitoringInterval())) {
      replay.monitor();
    }
    if (rm.scheduler() instanceof FairScheduler fair) {
      if (isDue(fair.getConf().getUpdateInterval())) {
        replay.fairUpdate();
      }
      if (isDue(AllocationFileLoaderService.ALLOC_RELOAD_INTERVAL_MS)) {
        replay.checkAllocations();
      }
    }
    rm.events.drain();
  }

  private static boolean isDue(long interval) {
    return Environment.now() % interval < TICK_MS;
  }

  /** The current ones that the scheduler has, oldest application first. */
  private List<RMAppAttempt> attempts() {
    return new TreeMap<>(rm.getRMContext().getRMApps()).values().stream().map(RMApp::getCurrentAppAttempt)
        .filter(attempt -> attempt != null && books(attempt) != null && !books(attempt).isStopped()).toList();
  }

  private SchedulerApplicationAttempt books(RMAppAttempt attempt) {
    return rm.scheduler().getApplicationAttempt(attempt.getAppAttemptId());
  }

  private static String name(RMAppAttempt attempt) {
    return attempt.getAppAttemptId().getApplicationId().toString();
  }
}
