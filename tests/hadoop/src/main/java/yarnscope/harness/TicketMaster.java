package yarnscope.harness;

import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.impl.AMRMClientImpl;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/**
 * An ApplicationMaster that speaks through the release's own {@link AMRMClientImpl}. It is told only how many
 * containers it needs, so the totals that reach the scheduler are the client's (SLIDER-828).
 */
final class TicketMaster {
  final AMRMClientImpl<ContainerRequest> client = new AMRMClientImpl<>();
  private final AnyRelease hadoop;
  private final UserGroupInformation caller;
  private final boolean removesRequests;
  /** By priority. */
  private final Map<Integer, Deque<ContainerRequest>> unmet = new HashMap<>();

  TicketMaster(AnyRelease hadoop, ApplicationAttemptId attempt, boolean removesRequests) throws Exception {
    this.hadoop = hadoop;
    this.removesRequests = removesRequests;
    // A token has had a key's id since 2.6.
    boolean hasKey = Internals.has(new AMRMTokenIdentifier(), "getKeyId");
    caller = UserGroupInformation.createRemoteUser(attempt.toString());
    caller.addTokenIdentifier(ConstructorUtils.invokeConstructor(
        AMRMTokenIdentifier.class, hasKey ? new Object[] {attempt, 0} : new Object[] {attempt}));
    client.init(hadoop.rm.getConfig());
    Internals.write(client, "rmClient", hadoop.rm.getApplicationMasterService());
    call(() -> client.registerApplicationMaster("", 0, ""));
  }

  void need(int priority, Resource size, int count) {
    Deque<ContainerRequest> requests = unmet.computeIfAbsent(priority, unused -> new ArrayDeque<>());
    while (requests.size() < count) {
      requests.add(new ContainerRequest(size, null, null, Priority.newInstance(priority)));
      client.addContainerRequest(requests.getLast());
    }
    while (requests.size() > count) {
      client.removeContainerRequest(requests.removeLast());
    }
  }

  /** A removal is sent at once, in a second call, so that its total cannot cross a later allocation. */
  List<AllocateResponse> allocate() throws IOException, InterruptedException {
    List<AllocateResponse> responses = new ArrayList<>(List.of(call(() -> client.allocate(0))));
    boolean hasRemoved = false;
    for (Container granted : responses.get(0).getAllocatedContainers()) {
      ContainerRequest met = unmet.get(granted.getPriority().getPriority()).poll();
      if (met != null && removesRequests) {
        client.removeContainerRequest(met);
        hasRemoved = true;
      }
    }
    if (hasRemoved) {
      responses.add(call(() -> client.allocate(0)));
    }
    return responses;
  }

  /** The client would call again and again until the RM has stored the end, which takes this thread. */
  void finish() throws IOException, InterruptedException {
    call(() -> hadoop.rm.getApplicationMasterService().finishApplicationMaster(
        FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", "")));
  }

  private <T> T call(PrivilegedExceptionAction<T> rpc) throws IOException, InterruptedException {
    T answer = caller.doAs(rpc);
    hadoop.drain();
    return answer;
  }
}
