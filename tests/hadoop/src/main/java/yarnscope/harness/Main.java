package yarnscope.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.log4j.ConsoleAppender;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.PatternLayout;

/**
 * Reads one script a line, and writes one transcript a line, until standard input closes.
 * tools/conformance/src/script.rs and transcript.rs define the two. A line with a {@code command}
 * is for the {@link LiveCluster} instead.
 */
public final class Main {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Main() {}

  public static void main(String[] arguments) {
    System.setProperty("hadoop.metrics.init.mode", "standby");
    // JAXB's faster accessors need a part of the JDK that is closed.
    System.setProperty("com.sun.xml.bind.v2.bytecode.ClassTailor.noOptimize", "true");
    java.util.logging.LogManager.getLogManager().reset();
    System.setProperty("log4j.defaultInitOverride", "true");
    LogManager.getRootLogger().addAppender(new ConsoleAppender(new PatternLayout("%c{1}: %m%n"), "System.err"));
    LogManager.getRootLogger().setLevel(Level.OFF);
    // Hadoop leaves threads behind that would keep the JVM alive.
    try {
      serve();
      System.exit(0);
    } catch (IOException | RuntimeException | Error e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  private static void serve() throws IOException {
    Settings settings = new Settings();
    BufferedReader scripts = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    LiveCluster live = new LiveCluster(settings);
    for (String line = scripts.readLine(); line != null; line = scripts.readLine()) {
      JsonNode request = JSON.readTree(line);
      System.out.write(JSON.writeValueAsBytes(request.has("command") ? obey(request, live) : run(request, settings)));
      System.out.println();
    }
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
    } catch (RuntimeException e) {
      transcript.put("failure", String.join("\n", ExceptionUtils.getRootCauseStackTrace(e)));
    } finally {
      LogManager.getRootLogger().setLevel(Level.OFF);
      rm.stop();
    }
    return transcript;
  }

  private static ObjectNode obey(JsonNode command, LiveCluster live) {
    ObjectNode answer = JSON.createObjectNode();
    try (Watchdog watchdog = new Watchdog(() -> (int) Environment.now(), () -> giveUp(answer))) {
      watchdog.start();
      answer.set("result", JSON.valueToTree(live.obey(command)));
    } catch (Exception e) {
      answer.put("failure", String.join("\n", ExceptionUtils.getRootCauseStackTrace(e)));
    }
    return answer;
  }

  private static void giveUp(ObjectNode transcript) {
    transcript.put("failure", "it never returns from this input").put("hung", true);
    System.out.writeBytes(transcript.toString().getBytes(UTF_8));
    System.out.println();
    System.exit(0);
  }

  private static void transcribe(JsonNode script, Replay replay, Facts facts, ArrayNode answers) {
    int logged = script.path("logged_step").asInt(-1);
    for (JsonNode step : script.get("steps")) {
      if (answers.size() == logged) {
        LogManager.getRootLogger().setLevel(Level.DEBUG);
      }
      answers.add(answer(replay.step(step), facts));
    }
  }

  private static ObjectNode answer(Replay.Reply reply, Facts facts) {
    ObjectNode answer = JSON.createObjectNode();
    ObjectNode changes = answer.putObject("changes");
    facts.changes(reply.fields().get()).forEach(changes::put);
    if (reply.remark() != null) {
      answer.put("remark", reply.remark());
    }
    return answer;
  }
}
