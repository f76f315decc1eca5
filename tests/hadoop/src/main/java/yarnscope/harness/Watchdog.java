package yarnscope.harness;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.IntSupplier;

/** Notices an input from which Hadoop never returns, which nothing but the JVM's end can stop. */
final class Watchdog extends TimerTask implements AutoCloseable {
  /** An input takes milliseconds. Processor time tells a loop from a busy machine. */
  private static final Duration LOOPING = Duration.ofSeconds(8);
  private static final Duration BLOCKED = Duration.ofMinutes(3);
  private static final long PERIOD_MS = 1000;

  private final Timer timer = new Timer(true);
  private final long watched = Thread.currentThread().getId();
  private final IntSupplier progress;
  private final Runnable whenStuck;
  private int last = -1;
  private long processorTimeAtLast;
  private long wallTimeAtLast;

  Watchdog(IntSupplier progress, Runnable whenStuck) {
    this.progress = progress;
    this.whenStuck = whenStuck;
  }

  void start() {
    timer.schedule(this, PERIOD_MS, PERIOD_MS);
  }

  @Override
  public void run() {
    int now = progress.getAsInt();
    long processorTime = ManagementFactory.getThreadMXBean().getThreadCpuTime(watched);
    long wallTime = System.nanoTime();
    if (now != last) {
      last = now;
      processorTimeAtLast = processorTime;
      wallTimeAtLast = wallTime;
    } else if (processorTime - processorTimeAtLast > LOOPING.toNanos()
        || wallTime - wallTimeAtLast > BLOCKED.toNanos()) {
      whenStuck.run();
    }
  }

  @Override
  public void close() {
    timer.cancel();
  }
}
