//! The page around the viewer.
