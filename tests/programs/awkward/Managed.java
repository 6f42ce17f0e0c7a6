/** Threads, the collector, compiled code, and null checks that the JVM makes by faulting. */
public class Managed {
    static long work(int seed) {
        long sum = 0;
        for (int i = 0; i < 3000000; i++) {
            int[] box = i % 50000 == seed ? null : new int[] {i};
            try {
                sum += box[0] % 7;
            } catch (NullPointerException expected) {
                sum++;
            }
        }
        return sum;
    }

    static int overflow(int depth) {
        return overflow(depth + 1) + 1;
    }

    public static void main(String[] arguments) throws Exception {
        long[] sums = new long[2];
        Thread other = new Thread(() -> sums[1] = work(1));
        other.start();
        sums[0] = work(0);
        other.join();
        try {
            overflow(0);
        } catch (StackOverflowError expected) {
            System.out.println("overflowed");
        }
        System.out.println(sums[0] + " " + sums[1] + " " + new ProcessBuilder("false").start().waitFor());
    }
}
