package yarnscope.harness;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.metrics2.impl.MetricsSystemImpl;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.RMSecretManagerService;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.SchedulingEditPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.SchedulingMonitor;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.ApplicationStateData;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.util.MonotonicClock;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/**
 * The real ResourceManager, initialised but not started: starting only opens servers and runs
 * threads, whose work the inputs do instead.
 */
final class InProcessRm extends ResourceManager {
  final FifoDispatcher events = new FifoDispatcher();
  private FifoStateStore store = new FifoStateStore();
  private final boolean sortsNodes = Internals.has(this, "createMultiNodeSortingManager");
  private long callStart;

  void boot(Configuration conf) {
    initialise(conf, 0);
    startSecrets();
  }

  /** Takes the place of one that has stopped. {@link #recover} then reads what that one stored. */
  void bootAfter(InProcessRm stopped, Configuration conf) {
    store = stopped.store;
    initialise(conf, Environment.now());
    Internals.call(rmContext, "setEpoch", stopped.rmContext.getEpoch() + 1);
  }

  /** As {@code RMActiveServices} does when it starts. */
  void recover() throws Exception {
    recover(store.loadState());
    startSecrets();
    events.drain();
  }

  Map<ApplicationId, ApplicationStateData> stored() {
    return store.getState().getApplicationState();
  }

  /** Recovers what is {@link #stored}, though the nodes have registered already. */
  void recoverApplications(Runnable reportContainers) {
    rmContext.setWorkPreservingRecoveryEnabled(true);
    try {
      rmAppManager.recover(store.loadState());
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    reportContainers.run();
    events.drain();
    rmContext.setWorkPreservingRecoveryEnabled(false);
  }

  private void initialise(Configuration conf, long now) {
    Environment.reset(now);
    resetStatics(conf);
    init(conf);
    Internals.call(rmContext, "setHAServiceState", HAServiceState.ACTIVE);
    store.attach(events);
    rmContext.setStateStore(store);
    // The monotonic clock stands still elsewhere. The watcher's own thread only looks after nodes that are silent.
    Object watcher = Internals.read(getResourceTrackerService(), "decommissioningWatcher");
    Internals.<Timer>read(watcher, "pollTimer").cancel();
    Internals.write(watcher, "mclock", new MonotonicClock() {
      @Override
      public long getTime() {
        return Environment.now();
      }
    });
  }

  private void startSecrets() {
    rmContext.getAMRMTokenSecretManager().start();
    rmContext.getContainerTokenSecretManager().start();
    rmContext.getNMTokenSecretManager().start();
    if (sortsNodes) {
      rmContext.getMultiNodeSortingManager().start();
    }
  }

  /** The multi-node sorting policies that run. */
  Collection<Object> sorters() {
    return !sortsNodes ? List.of()
        : Internals.<Map<String, Object>>read(rmContext.getMultiNodeSortingManager(), "runningMultiNodeSorters").values();
  }

  private static void resetStatics(Configuration conf) {
    setClusterTimeStamp(0);
    ResourceUtils.resetResourceTypes(conf);
    QueueMetrics.clearQueueMetrics();
    Internals.call(ClusterMetrics.getMetrics(), "destroy");
    YarnAuthorizationProvider.destroy();
    DefaultMetricsSystem.setMiniClusterMode(true);
    DefaultMetricsSystem.setInstance(new MetricsSystemImpl());
  }

  /** What came before was the harness building a request. */
  void markCall() {
    callStart = System.nanoTime();
  }

  long nanosSinceCall() {
    return System.nanoTime() - callStart;
  }

  AbstractYarnScheduler<?, ?> scheduler() {
    return (AbstractYarnScheduler<?, ?>) scheduler;
  }

  /** The CapacityScheduler's preemption policy, or null. */
  SchedulingEditPolicy preemptionPolicy() {
    SchedulingMonitor monitor = AnyRelease.monitorOf(this);
    return monitor == null ? null : monitor.getSchedulingEditPolicy();
  }

  /** The FairScheduler's preemption thread, which is never started, or null. */
  Thread preemptionThread() {
    return scheduler instanceof FairScheduler ? Internals.read(scheduler, "preemptionThread") : null;
  }

  @Override
  protected Dispatcher createDispatcher() {
    return events;
  }

  @Override
  protected EventHandler<SchedulerEvent> createSchedulerEventDispatcher() {
    return scheduler;
  }

  @Override
  protected RMSecretManagerService createRMSecretManagerService() {
    return new UnsignedTokens(getConfig(), rmContext);
  }

  @Override
  protected ApplicationMasterLauncher createAMLauncher() {
    return new ApplicationMasterLauncher(rmContext) {
      @Override
      public void handle(AMLauncherEvent event) {
        // There is no NodeManager to call. The input that registers the AM reports its launch.
      }
    };
  }

  @Override
  protected void serviceStop() throws Exception {
    if (preemptionThread() != null) {
      Internals.<Timer>read(preemptionThread(), "preemptionTimer").cancel();
    }
    if (activeServices != null) {
      activeServices.stop();
    }
    if (rmContext != null) {
      super.serviceStop();
    }
  }
}
