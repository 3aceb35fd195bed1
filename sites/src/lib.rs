//! The ATM and the shop that retake's own suite runs against.
