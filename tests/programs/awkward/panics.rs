//! Rust gives each thread a small alternate stack, and unwinds on panic.
use std::thread;

mod kernels {
    #[inline(never)]
    pub fn work(count: u64) -> u64 {
        let mut sum = 0u64;
        for i in 0..count {
            sum = sum.wrapping_mul(31).wrapping_add(i % 7);
        }
        sum
    }
}

fn main() {
    std::panic::set_hook(Box::new(|_| println!("panicked")));
    let count = 60_000_000 + std::env::args().count() as u64;
    let other = thread::spawn(move || kernels::work(count + 1));
    println!("{} {:?}", kernels::work(count), other.join().ok());
    println!("{}", thread::spawn(|| panic!("on purpose")).join().is_err());
}
