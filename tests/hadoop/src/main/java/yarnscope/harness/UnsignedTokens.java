package yarnscope.harness;

import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.RMSecretManagerService;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;

/** Nobody here checks a container's token, and a benchmark must not charge Hadoop for signing it. */
final class UnsignedTokens extends RMSecretManagerService {
  private static final Token BLANK = Token.newInstance(new byte[0], "", new byte[0], "");

  UnsignedTokens(Configuration conf, RMContextImpl context) {
    super(conf, context);
  }

  @Override
  protected RMContainerTokenSecretManager createContainerTokenSecretManager(Configuration conf) {
    return new RMContainerTokenSecretManager(conf) {
      @Override
      public Token createContainerToken(ContainerId id, int version, NodeId node, String user, Resource size,
          Priority priority, long created, LogAggregationContext logs, String label, ContainerType type,
          ExecutionType execution, long requestId, Set<String> tags) {
        return BLANK;
      }
    };
  }
}
