package yarnscope.harness;

import java.util.Timer;
import java.util.TimerTask;
import java.util.function.IntSupplier;

/** Notices an input from which Hadoop never returns, which nothing but the JVM's end can stop. */
final class Watchdog extends TimerTask implements AutoCloseable {
  private static final long PATIENCE_MS = 30_000;

  private final Timer timer = new Timer(true);
  private final IntSupplier progress;
  private final Runnable whenStuck;
  private int last = -1;

  Watchdog(IntSupplier progress, Runnable whenStuck) {
    this.progress = progress;
    this.whenStuck = whenStuck;
  }

  void start() {
    timer.schedule(this, 0, PATIENCE_MS);
  }

  @Override
  public void run() {
    int now = progress.getAsInt();
    if (now == last) {
      whenStuck.run();
    }
    last = now;
  }

  @Override
  public void close() {
    timer.cancel();
  }
}
