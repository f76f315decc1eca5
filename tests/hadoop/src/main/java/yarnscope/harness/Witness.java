package yarnscope.harness;

import org.apache.hadoop.yarn.api.records.NodeId;

/** Finds in one scheduler's own records why an application waits. */
interface Witness {
  /** What shows at the moment of the replies. */
  void examine(Wait wait);

  default void beforeHeartbeat(NodeId node) {}

  /** What the node's heartbeat has shown. */
  default void afterHeartbeat(NodeId node, Wait wait) {}
}
