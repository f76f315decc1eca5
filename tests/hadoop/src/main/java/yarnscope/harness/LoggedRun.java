package yarnscope.harness;

import static yarnscope.harness.Server.JSON;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppMetrics;

/** Answers a script with the log that Hadoop writes, and with what it should show. See logs/mod.rs. */
final class LoggedRun {
  private LoggedRun() {}

  static ObjectNode run(JsonNode script, Settings settings) throws IOException {
    ObjectNode answer = JSON.createObjectNode();
    ObjectNode truth = answer.putObject("truth");
    ArrayNode steps = truth.putArray("steps");
    ArrayNode apps = truth.putArray("apps");
    Names names = new Names(script);
    InProcessRm rm = new InProcessRm();
    LogCapture log = new LogCapture(script.get("log").asText().equals("with-fair-nodes"));
    try (Watchdog watchdog = new Watchdog(steps::size, () -> Main.giveUp(answer))) {
      watchdog.start();
      Replay replay = new Replay(rm, settings, names);
      replay.start(script);
      Facts facts = new Facts(rm, names);
      for (JsonNode step : script.get("steps")) {
        log.startInput(step.get("at").asLong());
        replay.step(step);
        ObjectNode changes = steps.addObject().put("at", log.time()).putObject("changes");
        facts.changes("", true).forEach(changes::put);
      }
      rm.getRMContext().getRMApps().values().forEach(app -> describe(app, apps.addObject()));
      answer.put("log", log.text());
    } catch (RuntimeException | LinkageError e) {
      answer.put("failure", String.join("\n", ExceptionUtils.getRootCauseStackTrace(e)));
    } finally {
      log.close();
      rm.stop();
    }
    return answer;
  }

  /** As the ResourceManager lists it. */
  private static void describe(RMApp app, ObjectNode row) {
    RMAppMetrics metrics = app.getRMAppMetrics();
    row.put("id", app.getApplicationId().toString()).put("queue", app.getQueue()).put("user", app.getUser())
        .put("state", app.getState().toString())
        .put("preempted", metrics.getNumAMContainersPreempted() + metrics.getNumNonAMContainersPreempted())
        .put("lifetime", app.getFinishTime() - app.getStartTime());
  }
}
