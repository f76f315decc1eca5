package yarnscope.harness;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;

/** One queue for the events of the RM, its scheduler and its state store, run by the caller. */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hadoop's interface is raw.
final class FifoDispatcher implements Dispatcher {
  private final Map<Class<?>, List<EventHandler>> handlers = new HashMap<>();
  private final Queue<Runnable> queue = new ArrayDeque<>();
  private final Thread owner = Thread.currentThread();

  @Override
  public EventHandler<Event> getEventHandler() {
    return this::post;
  }

  @Override
  public void register(Class<? extends Enum> type, EventHandler handler) {
    handlers.computeIfAbsent(type, unused -> new ArrayList<>()).add(handler);
  }

  void post(Event<?> event) {
    later(() -> handlers.get(event.getType().getDeclaringClass()).forEach(handler -> handler.handle(event)));
  }

  void later(Runnable work) {
    // The only other thread is an attempt's retry for an AM container that died before it was
    // collected. It sleeps in real time, so its event has no place in the order.
    if (Thread.currentThread() == owner) {
      queue.add(work);
    }
  }

  void drain() {
    while (!queue.isEmpty()) {
      queue.remove().run();
    }
  }
}
