/** Spends most of its time in inner(), below outer(). */
public class WithJava {
    static long inner(int count) {
        return count < 2 ? 1 : inner(count - 1) + inner(count - 2);
    }

    static long outer() {
        return inner(25);
    }

    public static void main(String[] arguments) {
        long sum = 0;
        for (int i = 0; i < 1000; i++)
            sum += outer();
        System.out.println(sum > 0 ? "/tmp/perf-" + ProcessHandle.current().pid() + ".map" : "");
    }
}
