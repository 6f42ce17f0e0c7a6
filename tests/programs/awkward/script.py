import faulthandler
import multiprocessing
import signal
import subprocess
import threading


def work(count):
    return sum(i * i % 7 for i in range(count))


if __name__ == "__main__":
    faulthandler.enable()
    signal.signal(signal.SIGUSR1, lambda *_: print("signal"))
    signal.raise_signal(signal.SIGUSR1)
    print(signal.getsignal(signal.SIGURG), signal.pthread_sigmask(signal.SIG_BLOCK, []))
    thread = threading.Thread(target=lambda: print(work(500000)))
    thread.start()
    thread.join()
    with multiprocessing.Pool(2) as pool:
        print(pool.map(work, [300000, 400000]))
    print(subprocess.run(["/usr/bin/env"], env={"A": "b"}, capture_output=True, check=True).stdout)
