//! Simulate and explain Hadoop YARN scheduling.
