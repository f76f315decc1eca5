//! Internal to yarnscope: scenarios and Hadoop's files, in and out.
