package yarnscope.harness;

import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import org.apache.log4j.Appender;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.LoggingEvent;

/** The ResourceManager's log at level INFO, in Hadoop's default layout, on the virtual clock. */
final class LogCapture extends AppenderSkeleton {
  /** tools/conformance/src/logs/mod.rs has the same. */
  private static final LocalDateTime START = LocalDateTime.of(2026, 3, 1, 2, 0);
  private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss,SSS");
  private static final Logger FAIR_NODES =
      Logger.getLogger("org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSSchedulerNode");

  private final Logger root = LogManager.getRootLogger();
  private final Appender console = (Appender) root.getAllAppenders().nextElement();
  private final StringBuilder text = new StringBuilder();
  private final Thread owner = Thread.currentThread();
  private long time;
  private boolean isTimeTaken;

  /** The FairScheduler names a container's node only at level DEBUG. */
  LogCapture(boolean namesFairNodes) {
    root.removeAppender(console);
    root.addAppender(this);
    root.setLevel(Level.INFO);
    FAIR_NODES.setLevel(namesFairNodes ? Level.DEBUG : null);
  }

  /** Each input that is logged gets a millisecond of its own, so that the state after it can be told in the log. */
  void startInput(long now) {
    time = Math.max(now, isTimeTaken ? time + 1 : time);
    isTimeTaken = false;
  }

  /** The time of the present input, or -1 if it has logged nothing. */
  long time() {
    return isTimeTaken ? time : -1;
  }

  String text() {
    return text.toString();
  }

  @Override
  protected void append(LoggingEvent event) {
    // Threads that earlier runs have left behind log too.
    if (Thread.currentThread() != owner) {
      return;
    }
    isTimeTaken = true;
    text.append(TIME.format(START.plus(time, ChronoUnit.MILLIS))).append(' ').append(event.getLevel()).append(' ')
        .append(event.getLoggerName()).append(": ").append(event.getRenderedMessage()).append('\n');
    String[] trace = event.getThrowableStrRep();
    if (trace != null) {
      text.append(String.join("\n", trace)).append('\n');
    }
  }

  @Override
  public void close() {
    // Or its finaliser would close it again, in the middle of a later run.
    closed = true;
    root.setLevel(Level.OFF);
    FAIR_NODES.setLevel(null);
    root.removeAppender(this);
    root.addAppender(console);
  }

  @Override
  public boolean requiresLayout() {
    return false;
  }
}
