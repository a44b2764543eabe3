#![no_main]

use hostorder::Job;
use hostorder_fuzz::check;

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    for &job in Job::ALL {
        check(job, body);
    }
});
