package yarnscope.harness;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Executors;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import javax.management.ObjectName;

/** The outside world as Hadoop sees it. {@link Agent} sends calls to the public methods. */
public final class Environment {
  /** Long after the cluster timestamp of 0, so the RM's start-up grace periods are over. */
  private static final long EPOCH = 1_000_000_000_000L;

  private static final ScheduledExecutorService IDLE = Executors.newSingleThreadScheduledExecutor();
  private static final ScheduledFuture<?> NEVER = IDLE.schedule(() -> {}, Long.MAX_VALUE, TimeUnit.DAYS);

  private record Due(long at, TimerTask task) {}

  /** All wait equally long, so the first is the next one due. */
  private static final Queue<Due> KILL_TIMERS = new ArrayDeque<>();

  private static long now;

  private Environment() {}

  static void reset(long millis) {
    now = millis;
    KILL_TIMERS.clear();
  }

  static long now() {
    return now;
  }

  static void advanceTo(long millis) {
    now = millis;
  }

  static String nextTimer() {
    // A search that found no victim sets a timer too.
    return KILL_TIMERS.stream().filter(timer -> !Internals.<List<?>>read(timer.task, "containers").isEmpty())
        .map(timer -> timer.at).min(Long::compare).map(String::valueOf).orElse("");
  }

  static void fireDueTimers() {
    while (!KILL_TIMERS.isEmpty() && KILL_TIMERS.peek().at <= now) {
      KILL_TIMERS.remove().task.run();
    }
  }

  public static long currentTimeMillis() {
    return EPOCH + now;
  }

  /** Stands still, so that a node goes stale only when an input says so. */
  public static long nanoTime() {
    return TimeUnit.MILLISECONDS.toNanos(EPOCH);
  }

  public static InetAddress getByName(String host) throws UnknownHostException {
    return InetAddress.getByAddress(host, new byte[] {127, 0, 0, 1});
  }

  public static InetAddress getLocalHost() {
    return InetAddress.getLoopbackAddress();
  }

  public static ObjectName register(String service, String name, Object bean) {
    return null;
  }

  public static ObjectName register(String service, String name, Map<String, String> properties, Object bean) {
    return null;
  }

  /** Periodic work runs when an input ticks it, never by itself. */
  public static ScheduledFuture<?> scheduleAtFixedRate(
      ScheduledExecutorService executor, Runnable task, long delay, long period, TimeUnit unit) {
    return NEVER;
  }

  public static void schedule(Timer timer, TimerTask task, long delay) {
    KILL_TIMERS.add(new Due(now + delay, task));
  }

  /** Ends the FairScheduler's preemption loop where it would have waited for more work. */
  public static Object take(PriorityBlockingQueue<?> queue) throws InterruptedException {
    if (queue.isEmpty()) {
      throw new InterruptedException();
    }
    return queue.remove();
  }
}
