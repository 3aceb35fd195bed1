//! Firefox, and the machines that users have.
