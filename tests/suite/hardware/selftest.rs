use serde_json::Value;

use super::*;

/// Runs the whole self-test, has every kernel that it makes validated, and gives its report.
fn passes_as(settings: &str, kind: &str) -> Value {
    let mock = Mock::new(settings);
    let mut command = mock.cineflow(&["selftest", "--json"]);
    // `tests/translation.rs` holds the kernels in this folder to what such a device can do.
    if let Some(folder) = std::env::var_os("CINEFLOW_DUMP_SHADERS").filter(|_| settings.contains("NO_64")) {
        command.env("CINEFLOW_DUMP_SHADERS", Path::new(&folder).join("narrow"));
    }
    let output = command.output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let failures: Vec<_> = checks(&report).filter(|check| check["result"] == "failed").collect();
    assert!(failures.is_empty() && output.status.success(), "{failures:#?}");
    assert_eq!(report["kind"], kind);
    assert!(mock.validate_kernels() > 200);
    report
}

fn checks(report: &Value) -> impl Iterator<Item = &Value> {
    report["checks"].as_array().unwrap().iter()
}

#[test]
fn it_passes_on_a_software_driver_and_runs_every_node() {
    let report = passes_as(SOFTWARE, "software");
    assert_eq!(report["left_out"], 0);
    let of_nodes = checks(&report).filter(|check| check["group"] == "nodes");
    let words: Vec<&str> =
        of_nodes.flat_map(|check| check["name"].as_str().unwrap().split([' ', ':'])).collect();
    let registry = Registry::default();
    let untested: Vec<_> =
        registry.nodes().map(|(_, node)| node.name()).filter(|name| !words.contains(name)).collect();
    assert_eq!(untested, [""; 0], "add them to selftest_answers.py");
}

#[test]
fn it_passes_on_an_integrated_gpu_with_low_limits_and_no_64_bit_types() {
    let report = passes_as(&format!("{INTEGRATED} MOCK_NO_64_BITS=1 MOCK_LOW_LIMITS=1"), "integrated");
    assert_eq!(report["wide_types"], serde_json::json!([]));
    let left_out: Vec<_> = checks(&report).filter(|check| check["result"] == "left_out").collect();
    assert!(!left_out.is_empty() && left_out.iter().all(|check| check["group"] != "nodes"));
}

#[test]
fn it_passes_on_a_discrete_gpu() {
    assert_eq!(passes_as(DISCRETE, "discrete")["left_out"], 0);
}

#[test]
fn it_names_the_device_and_each_failure_and_goes_on_after_a_lost_device() {
    let mock = Mock::new(&format!("{DISCRETE} MOCK_KILL_AT=1"));
    let text =
        mock.run(&["selftest", "round trips", "host arrays"], 1, &["1 of 2 checks failed on llvmpipe"]);
    for part in
        ["(discrete, vulkan)", "Mesa", "FAILED transfers: round trips", "dropped work", "1 passed, 1 FAILED"]
    {
        assert!(text.contains(part), "`{text}` lacks `{part}`");
    }
    mock.run(&["selftest", "nothing"], 2, &["no check `nothing`", "transfers, nodes"]);
    mock.run(&["selftest", "--device", "nothing"], 1, &["no adapter matches"]);
}

#[test]
fn its_stored_answers_are_those_of_the_references() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/hardware/selftest_answers.py");
    let python = std::env::var_os("CINEFLOW_PYTHON").expect("run this through scripts/test");
    assert_exit(Command::new(python).args([script, "check"]).output().unwrap(), 0, &[]);
}
