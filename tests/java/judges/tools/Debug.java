package tools;

import com.sun.jdi.*;
import com.sun.jdi.connect.LaunchingConnector;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.io.File;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Stops a program in a debugger at every instruction of the matching classes, once for each jar.
 * Whatever a rewritten jar shows for a variable, the original must have shown for it on the same
 * line, between the same two effects. Exits 1 otherwise.
 *
 *   Debug CLASS_PATTERN 'MAIN ARGUMENT...' ORIGINAL.jar REWRITTEN.jar...
 *
 * Each jar joins this program's own class path, and replaces `{}` in the arguments.
 */
public final class Debug {
    /** For code with several lines at one offset, where debuggers and stack traces disagree. */
    private static final boolean IGNORES_LINES = Boolean.getBoolean("ignoreLines");

    public static void main(String[] args) throws Exception {
        List<Set<String>> expected = watch(args[0], args[1], args[2]);
        int shown = 0, wrong = 0;
        for (String jar : List.of(args).subList(3, args.length)) {
            List<Set<String>> seen = watch(args[0], args[1], jar);
            if (seen.size() != expected.size()) throw new AssertionError(jar + " takes another path");
            for (int i = 0; i < seen.size(); i++) {
                for (String sight : seen.get(i)) {
                    shown++;
                    if (!expected.get(i).contains(sight) && wrong++ < 10) {
                        String variable = sight.replaceAll(":\\d+ ", ":\\\\d+ ").replaceAll(" = .*", " = .*").replace("$", "\\$");
                        System.out.println(jar + " shows " + sight + "; the original shows "
                                + expected.get(i).stream().filter(s -> s.matches(variable)).toList());
                    }
                }
            }
        }
        System.out.printf("shown=%d wrong=%d%n", shown, wrong);
        System.exit(wrong == 0 ? 0 : 1);
    }

    /** What the debugger shows, in one set for each run of moves and the effect that ends it. */
    private static List<Set<String>> watch(String pattern, String main, String jar) throws Exception {
        LaunchingConnector connector = Bootstrap.virtualMachineManager().defaultConnector();
        var arguments = connector.defaultArguments();
        arguments.get("main").setValue(main.replace("{}", jar));
        arguments.get("options").setValue("-Xint -cp \"" + jar + File.pathSeparator + System.getProperty("java.class.path") + '"');
        VirtualMachine vm = connector.launch(arguments);
        EventRequestManager requests = vm.eventRequestManager();
        List<Set<String>> sights = new ArrayList<>(List.of(new HashSet<>()));
        while (true) {
            EventSet events = vm.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof VMStartEvent start) {
                    StepRequest step = requests.createStepRequest(start.thread(), StepRequest.STEP_MIN, StepRequest.STEP_INTO);
                    step.addClassFilter(pattern);
                    step.enable();
                } else if (event instanceof StepEvent step) {
                    look(step.thread().frame(0), sights.get(sights.size() - 1));
                    int opcode = step.location().method().bytecodes()[(int) step.location().codeIndex()] & 0xff;
                    if (!Moves.isMove(opcode)) sights.add(new HashSet<>());
                } else if (event instanceof VMDeathEvent) {
                    events.resume();
                    if (vm.process().waitFor() != 0) throw new AssertionError(new String(vm.process().getErrorStream().readAllBytes()));
                    return sights;
                }
            }
            events.resume();
        }
    }

    private static void look(StackFrame frame, Set<String> sights) {
        Location at = frame.location();
        String place = at.declaringType().name() + "." + at.method().name() + ":" + (IGNORES_LINES ? 0 : at.lineNumber()) + " ";
        try {
            frame.getValues(frame.visibleVariables()).forEach((variable, value) -> sights.add(place + variable.name() + " = " + describe(value)));
        } catch (AbsentInformationException e) {
            // A method without a variable table shows nothing, and so nothing wrong.
        } catch (InconsistentDebugInfoException | InternalException e) {
            sights.add(place + "variables = " + e);
        }
    }

    /** Object ids differ from run to run, so objects are told apart by their numbers and lengths. */
    private static String describe(Value value) {
        if (value instanceof StringReference text) return text.value();
        if (value instanceof ArrayReference array) {
            return array.type().name() + array.length() + (array.length() == 0 ? "" : " from " + describe(array.getValue(0)));
        }
        if (value instanceof ObjectReference object) {
            List<Field> numbers = object.referenceType().allFields().stream().filter(f -> !f.isStatic() && f.signature().equals("I")).toList();
            return object.type().name().split("/")[0] + numbers.stream().map(object::getValue).toList();
        }
        return String.valueOf(value);
    }
}
