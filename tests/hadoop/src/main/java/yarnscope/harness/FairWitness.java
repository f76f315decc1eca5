package yarnscope.harness;

import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.util.resource.Resources;

/** The FairScheduler records no activities, and no diagnostic once the AM runs. So its own checks are called. */
record FairWitness(FairScheduler scheduler) implements Witness {
  @Override
  public void examine(Wait wait) {
    FSLeafQueue queue = ((FSAppAttempt) wait.app).getQueue();
    if (!Internals.<Boolean>call(queue, "isRunnableApp", wait.app)) {
      wait.because("max-running-apps", "it is not runnable. " + wait.diagnostics);
      return;
    }
    if (Internals.<Boolean>call(wait.app, "isOverAMShareLimit")) {
      wait.because("queue-am-limit", "its AM is over the AM share of " + queue.getName());
    }
    if (!Internals.<Boolean>call(queue, "fitsInMaxShare", wait.size)) {
      wait.because("queue-maximum", wait.size + " does not fit in the maximum of " + queue.getName() + " or above");
    }
    wait.checkRoom(scheduler.getNodeTracker().getAllNodes(), Resources::fitsIn);
  }
}
