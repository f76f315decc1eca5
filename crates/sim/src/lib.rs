//! Internal to yarnscope: the cluster around the ResourceManager, in virtual time.
