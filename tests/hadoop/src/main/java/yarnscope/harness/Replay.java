package yarnscope.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerExpiredSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.AllocationFileLoaderService;

/** Gives one script's inputs to one ResourceManager. */
final class Replay {
  /** The reply's fields, and Hadoop's words if it refused the input or gave up on it. */
  record Reply(Supplier<String> fields, String remark) {}

  private final InProcessRm rm;
  private final Settings settings;
  private final Names names;
  final NodeManagers nodes;
  final Applications apps;
  private String remark;

  Replay(InProcessRm rm, Settings settings, Names names) {
    this.rm = rm;
    this.settings = settings;
    this.names = names;
    nodes = new NodeManagers(rm, names);
    apps = new Applications(rm, names);
  }

  void start(JsonNode script) throws IOException {
    rm.boot(settings.atStartUp(script));
    addLabels(script);
  }

  /** Labels are in the store before any node registers, as after a restart. */
  void addLabels(JsonNode script) throws IOException {
    for (JsonNode partition : script.get("partitions")) {
      String label = partition.get("name").asText();
      if (!label.isEmpty()) {
        rm.getRMContext().getNodeLabelManager()
            .addToCluserNodeLabels(List.of(NodeLabel.newInstance(label, partition.get("exclusive").asBoolean())));
      }
    }
    for (JsonNode step : script.get("steps")) {
      if (step.has("host")) {
        nodes.label(step);
      }
    }
    rm.events.drain();
  }

  /** An unchecked exception is one that would have ended the RM. */
  Reply step(JsonNode step) {
    Environment.advanceTo(step.get("at").asLong());
    rm.markCall();
    remark = null;
    Supplier<String> fields;
    try {
      fields = send(step);
    } catch (IOException | YarnException e) {
      fields = () -> "refused=true";
      remark = e.toString();
    }
    rm.events.drain();
    return new Reply(fields, remark);
  }

  private Supplier<String> send(JsonNode step) throws IOException, YarnException {
    String input = step.get("input").asText();
    switch (input) {
      case "node-heartbeat" -> {
        return nodes.heartbeat(step);
      }
      case "allocate" -> {
        return apps.allocate(step);
      }
      case "register-node" -> nodes.register(step);
      case "node-silent" -> nodes.silence(step);
      case "expire-node" -> nodes.expire(step);
      case "decommission" -> nodes.decommission(step);
      case "submit" -> apps.submit(step);
      case "recover" -> new StartingState(rm, names, nodes, apps).enter(step);
      case "kill-app" -> apps.kill(step);
      case "register-am" -> apps.register(step);
      case "finish-am" -> apps.finish(step);
      case "expire-attempt" -> apps.expire(step);
      case "expire-container" ->
          rm.events.post(new ContainerExpiredSchedulerEvent(names.container(step.get("container"))));
      case "deadline" -> Environment.fireDueTimers();
      case "sort-nodes" -> rm.sorters().forEach(sorter -> Internals.call(sorter, "reSortClusterNodes"));
      case "preemption-monitor" -> monitor();
      case "fair-update" -> fairUpdate();
      case "allocation-check" -> checkAllocations();
      case "refresh" -> rm.scheduler().reinitialize(settings.atRefresh(step.get("settings")), rm.getRMContext());
      default -> throw new IllegalArgumentException("Unknown input " + input);
    }
    return () -> "";
  }

  /** {@code SchedulingMonitor} logs an exception and carries on, so it only ends the round. */
  void monitor() {
    try {
      rm.preemptionPolicy().editSchedule();
    } catch (RuntimeException e) {
      remark = e + " at " + e.getStackTrace()[0];
    }
  }

  void checkAllocations() {
    Object loader = Internals.read(rm.scheduler(), "allocsLoader");
    Internals.<AllocationFileLoaderService.Listener>read(loader, "reloadListener").onCheck();
  }

  void fairUpdate() {
    rm.scheduler().update();
    Thread preemption = rm.preemptionThread();
    if (preemption != null) {
      // On this thread, until no starved application is left.
      preemption.run();
    }
  }
}
