package yarnscope.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import org.apache.log4j.ConsoleAppender;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.PatternLayout;

/** Reads one request a line, and writes one answer a line, until standard input closes. */
final class Server {
  static final ObjectMapper JSON = new ObjectMapper();

  interface Service {
    JsonNode answer(JsonNode request, Settings settings) throws IOException;
  }

  private Server() {}

  static void run(Service service) {
    System.setProperty("hadoop.metrics.init.mode", "standby");
    // JAXB's faster accessors need a part of the JDK that is closed.
    System.setProperty("com.sun.xml.bind.v2.bytecode.ClassTailor.noOptimize", "true");
    java.util.logging.LogManager.getLogManager().reset();
    System.setProperty("log4j.defaultInitOverride", "true");
    LogManager.getRootLogger().addAppender(new ConsoleAppender(new PatternLayout("%c{1}: %m%n"), "System.err"));
    LogManager.getRootLogger().setLevel(Level.OFF);
    // Hadoop leaves threads behind that would keep the JVM alive.
    try {
      Settings settings = new Settings();
      BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = requests.readLine(); line != null; line = requests.readLine()) {
        System.out.write(JSON.writeValueAsBytes(service.answer(JSON.readTree(line), settings)));
        System.out.println();
      }
      System.exit(0);
    } catch (IOException | RuntimeException | Error e) {
      e.printStackTrace();
      System.exit(1);
    }
  }
}
