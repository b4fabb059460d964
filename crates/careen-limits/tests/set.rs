//! The limits can be set once in a process, so this test has a program of its own.

use careen_limits::{AlreadyInstalled, Limit};

#[test]
fn only_the_first_setting_of_a_process_counts() {
    assert_eq!(Limit::SubchartNesting.set(3), Ok(()));
    assert_eq!(Limit::SubchartNesting.set(9), Err(AlreadyInstalled));
    assert!(AlreadyInstalled.to_string().contains("have been set already"));
    assert!(Limit::SubchartNesting.admit(3).is_ok());
    assert!(Limit::SubchartNesting.admit(4).is_err());
}
