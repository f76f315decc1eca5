package yarnscope.harness;

import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.MemoryRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStoreEvent;

/** Keeps the RM's state in memory, and its events in the one queue. It outlives a restart. */
final class FifoStateStore extends MemoryRMStateStore {
  private FifoDispatcher events;

  void attach(FifoDispatcher dispatcher) {
    events = dispatcher;
    setRMDispatcher(dispatcher);
  }

  @Override
  protected EventHandler<RMStateStoreEvent> getRMStateStoreEventHandler() {
    return event -> events.later(() -> handleStoreEvent(event));
  }
}
