package yarnscope.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static yarnscope.harness.Server.JSON;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;

/**
 * Answers a script with a transcript. tools/conformance/src/script.rs and transcript.rs define the two. A request
 * with a {@code command} is for the {@link LiveCluster} instead, and one with a {@code log} for a {@link LoggedRun}.
 */
public final class Main {
  private static LiveCluster live;

  private Main() {}

  public static void main(String[] arguments) {
    Server.run((request, settings) -> request.has("command") ? obey(request, settings)
        : request.has("log") ? LoggedRun.run(request, settings) : run(request, settings));
  }

  private static ObjectNode run(JsonNode script, Settings settings) throws IOException {
    ObjectNode transcript = JSON.createObjectNode();
    ArrayNode answers = transcript.putArray("answers");
    Names names = new Names(script);
    InProcessRm rm = new InProcessRm();
    try {
      Replay replay = new Replay(rm, settings, names);
      replay.start(script);
      if (script.path("timed").asBoolean()) {
        Timing.run(rm, replay, script.get("steps"), transcript);
      } else {
        try (Watchdog watchdog = new Watchdog(answers::size, () -> giveUp(transcript))) {
          watchdog.start();
          transcribe(script, replay, new Facts(rm, names), answers);
        }
      }
    } catch (RuntimeException | LinkageError e) {
      transcript.put("failure", String.join("\n", ExceptionUtils.getRootCauseStackTrace(e)));
    } finally {
      LogManager.getRootLogger().setLevel(Level.OFF);
      rm.stop();
    }
    return transcript;
  }

  private static ObjectNode obey(JsonNode command, Settings settings) {
    live = live == null ? new LiveCluster(settings) : live;
    ObjectNode answer = JSON.createObjectNode();
    try (Watchdog watchdog = new Watchdog(() -> (int) Environment.now(), () -> giveUp(answer))) {
      watchdog.start();
      answer.set("result", JSON.valueToTree(live.obey(command)));
    } catch (Exception e) {
      answer.put("failure", String.join("\n", ExceptionUtils.getRootCauseStackTrace(e)));
    }
    return answer;
  }

  static void giveUp(ObjectNode transcript) {
    transcript.put("failure", "it never returns from this input").put("hung", true);
    System.out.writeBytes(transcript.toString().getBytes(UTF_8));
    System.out.println();
    System.exit(0);
  }

  private static void transcribe(JsonNode script, Replay replay, Facts facts, ArrayNode answers) {
    int stride = script.path("stride").asInt(1);
    int logged = script.path("logged_step").asInt(-1);
    for (JsonNode step : script.get("steps")) {
      if (answers.size() == logged) {
        LogManager.getRootLogger().setLevel(Level.DEBUG);
      }
      answers.add(answer(replay.step(step), facts, answers.size() % stride == 0));
    }
  }

  private static ObjectNode answer(Replay.Reply reply, Facts facts, boolean withState) {
    ObjectNode answer = JSON.createObjectNode();
    ObjectNode changes = answer.putObject("changes");
    facts.changes(reply.fields().get(), withState).forEach(changes::put);
    if (reply.remark() != null) {
      answer.put("remark", reply.remark());
    }
    return answer;
  }
}
