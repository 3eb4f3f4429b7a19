//! A view inside an application.
