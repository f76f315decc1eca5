package yarnscope.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.metrics2.impl.MetricsSystemImpl;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.service.CompositeService;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.SchedulingMonitor;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/**
 * The ResourceManager of any release from 2.4.0 on, initialised but not started. The caller's thread empties its event
 * queues. What has another name or type in some release is reached by reflection.
 */
final class AnyRelease {
  private record Mailbox(Queue<Event<?>> events, Consumer<Event<?>> handler) {}

  final ResourceManager rm = new ResourceManager();
  final RMContext context;
  final Object scheduler;
  private final List<Mailbox> mailboxes = new ArrayList<>();

  AnyRelease(Configuration conf) {
    Environment.reset(0);
    QueueMetrics.clearQueueMetrics();
    Internals.call(ClusterMetrics.getMetrics(), "destroy");
    DefaultMetricsSystem.setMiniClusterMode(true);
    DefaultMetricsSystem.setInstance(new MetricsSystemImpl());
    if (Internals.has(Resource.newInstance(0, 0), "getResources")) {
      // Since 2.10 the maximum allocation is kept in a static field.
      ResourceUtils.resetResourceTypes(conf);
    }
    rm.init(conf);
    context = rm.getRMContext();
    scheduler = rm.getResourceScheduler();
    Internals.call(context, "setHAServiceState", HAServiceState.ACTIVE);
    List<String> secrets = List.of("AMRMToken", "ContainerToken", "NMToken");
    secrets.forEach(kind -> Internals.call(Internals.call(context, "get" + kind + "SecretManager"), "start"));
    if (Internals.has(context, "getMultiNodeSortingManager")) {
      Internals.call(Internals.call(context, "getMultiNodeSortingManager"), "start");
    }
    for (Object dispatcher : List.of(context.getDispatcher(), Internals.read(context.getStateStore(), "dispatcher"))) {
      mailboxes.add(new Mailbox(queue(dispatcher), event -> Internals.call(dispatcher, "dispatch", event)));
    }
    Object ofScheduler = Internals.read(Internals.read(rm, "activeServices"), "schedulerDispatcher");
    mailboxes.add(new Mailbox(queue(ofScheduler), event -> rm.getResourceScheduler().handle((SchedulerEvent) event)));
  }

  private static Queue<Event<?>> queue(Object dispatcher) {
    return Internals.read(dispatcher, "eventQueue");
  }

  void post(Event<?> event) {
    mailboxes.get(0).events.add(event);
    drain();
  }

  void drain() {
    while (mailboxes.stream().anyMatch(mailbox -> !mailbox.events.isEmpty())) {
      for (Mailbox mailbox : mailboxes) {
        while (!mailbox.events.isEmpty()) {
          mailbox.handler.accept(mailbox.events.remove());
        }
      }
    }
  }

  /** The scheduler's record of a node, or null. */
  Object node(NodeId id) {
    return Internals.callAny(scheduler, List.of("getSchedulerNode", "getNode"), id);
  }

  /** The scheduler's record of an application's attempt, or null if it has none that runs. */
  Object attempt(ApplicationId id) {
    Object app = Internals.<Map<ApplicationId, ?>>read(scheduler, "applications").get(id);
    Object attempt = app == null ? null : Internals.call(app, "getCurrentAppAttempt");
    return attempt == null || Internals.<Boolean>call(attempt, "isStopped") ? null : attempt;
  }

  /** The CapacityScheduler's preemption monitor, or null. It was a service of the RM until 3.0. */
  static SchedulingMonitor monitorOf(ResourceManager rm) {
    Object scheduler = rm.getResourceScheduler();
    return Internals.has(scheduler, "getSchedulingMonitorManager")
        ? Internals.call(Internals.call(scheduler, "getSchedulingMonitorManager"), "getAvailableSchedulingMonitor")
        : Internals.<CompositeService>read(rm, "activeServices").getServices().stream()
            .filter(SchedulingMonitor.class::isInstance).map(SchedulingMonitor.class::cast).findFirst().orElse(null);
  }

  /** The FairScheduler's update, and then its preemption thread until no starved application is left. */
  void update() {
    Internals.call(scheduler, "update");
    Internals.<Thread>read(scheduler, "preemptionThread").run();
  }
}
