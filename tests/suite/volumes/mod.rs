//! Volumes: making them, looking into them, and their sizes.

mod slabs;
