package sickbay;

import java.io.ByteArrayOutputStream;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * A compiled class, as chapter 4 of the JVM's specification lays it out. It can add a call at the end of a
 * method, which moves no instruction. So it needs no library, and works for every version of class file.
 */
final class ClassFile {
    // These are opcodes.
    static final int LDC = 0x12;
    static final int LDC_W = 0x13;
    static final int GETSTATIC = 0xb2;
    static final int PUTSTATIC = 0xb3;
    static final int INVOKESTATIC = 0xb8;
    private static final int NOP = 0x00;
    private static final int ALOAD_0 = 0x2a;
    private static final int RETURN = 0xb1;

    // These are the tags of constants.
    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int STRING = 8;
    private static final int FIELD = 9;
    private static final int METHOD = 10;
    private static final int NAME_AND_TYPE = 12;
    /** The size of what follows each tag. */
    private static final int[] CONSTANT_SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private static final int CONSTANT_COUNT_OFFSET = 8;
    /** An attribute starts with its name and its length. */
    private static final int ATTRIBUTE_HEADER = 6;
    /** In the attribute Code, the sizes of the stack, the variables and the code come before the instructions. */
    private static final int CODE_HEADER = ATTRIBUTE_HEADER + 8;

    private final byte[] bytes;
    /** Where each constant starts, or 0 for a number that has none. */
    private final int[] constants;
    private final int constantsEnd;
    private final List<Member> fields = new ArrayList<>();
    private final List<Member> methods = new ArrayList<>();
    private final int methodsStart;

    /** A field or a method. */
    private static final class Member {
        int access;
        String name;
        String descriptor;
        /** Where its attribute Code starts, or 0 if it has none. */
        int code;
    }

    ClassFile(byte[] bytes) {
        this.bytes = bytes;
        constants = new int[u2(CONSTANT_COUNT_OFFSET)];
        int offset = CONSTANT_COUNT_OFFSET + 2;
        for (int i = 1; i < constants.length; i++) {
            constants[i] = offset;
            int tag = bytes[offset];
            offset += 1 + CONSTANT_SIZES[tag] + (tag == UTF8 ? u2(offset + 1) : 0);
            if (tag == LONG || tag == DOUBLE) {
                i++; // These take up two numbers.
            }
        }
        constantsEnd = offset;

        int interfaceCount = u2(constantsEnd + 6);
        methodsStart = readMembers(constantsEnd + 8 + 2 * interfaceCount, fields);
        readMembers(methodsStart, methods);
    }

    /** Reads a count and so many members, and returns where they end. */
    private int readMembers(int start, List<Member> members) {
        int offset = start + 2;
        for (int left = u2(start); left > 0; left--) {
            Member member = new Member();
            member.access = u2(offset);
            member.name = text(u2(offset + 2));
            member.descriptor = text(u2(offset + 4));
            int attributeCount = u2(offset + 6);
            offset += 8;
            for (int i = 0; i < attributeCount; i++) {
                if (text(u2(offset)).equals("Code")) {
                    member.code = offset;
                }
                offset += ATTRIBUTE_HEADER + u4(offset + 2);
            }
            members.add(member);
        }
        return offset;
    }

    /** Reports whether the class has a static field that can change, or whose object can. */
    boolean hasStaticState() {
        for (Member field : fields) {
            boolean isValue = field.descriptor.length() == 1 || field.descriptor.equals("Ljava/lang/String;");
            if (Modifier.isStatic(field.access) && !(isValue && Modifier.isFinal(field.access))) {
                return true;
            }
        }
        return false;
    }

    /** Returns the class with a constructor, that without parameters, which ends by passing its object to a static method. */
    byte[] withCallAfterConstructor(String owner, String method) {
        Additions added = new Additions();
        int callee = added.method(owner, method, "(L" + text(ownName()) + ";)V");
        byte[] ending = new Bytes().u1(ALOAD_0).u1(INVOKESTATIC).u2(callee).u1(RETURN).toByteArray();
        return withEnding(find("<init>"), ending, added);
    }

    /** Returns the class with a static initializer which ends by passing the class's name to a static method. */
    byte[] withCallAfterInitializer(String owner, String method) {
        Additions added = new Additions();
        int callee = added.method(owner, method, "(Ljava/lang/String;)V");
        int name = added.constant(STRING, ownName());
        // The old end of the code must still be the start of an instruction, since tables may refer to it.
        byte[] ending = new Bytes().u1(NOP).u1(LDC_W).u2(name).u1(INVOKESTATIC).u2(callee).u1(RETURN).toByteArray();
        Member initializer = find("<clinit>");
        return initializer != null ? withEnding(initializer, ending, added) : withInitializer(ending, added);
    }

    /** Puts some instructions in the place of a method's last. It returns null unless that is a return. */
    private byte[] withEnding(Member method, byte[] ending, Additions added) {
        int codeLength = u4(method.code + CODE_HEADER - 4);
        int last = method.code + CODE_HEADER + codeLength - 1;
        if (u1(last) != RETURN) {
            return null;
        }
        int growth = ending.length - 1;
        Bytes out = added.startOfClass().copy(bytes, constantsEnd, method.code + 2);
        out.u4(u4(method.code + 2) + growth);
        out.u2(u2(method.code + ATTRIBUTE_HEADER) + 1).u2(u2(method.code + ATTRIBUTE_HEADER + 2)).u4(codeLength + growth);
        out.copy(bytes, method.code + CODE_HEADER, last).copy(ending, 0, ending.length);
        return out.copy(bytes, last + 1, bytes.length).toByteArray();
    }

    private byte[] withInitializer(byte[] code, Additions added) {
        Bytes body = new Bytes().u2(1).u2(0).u4(code.length).copy(code, 0, code.length);
        body.u2(0).u2(0); // It has no handlers and no attributes.
        Bytes method = new Bytes().u2(Modifier.STATIC).u2(added.text("<clinit>")).u2(added.text("()V"));
        method.u2(1).u2(added.text("Code")).u4(body.size()).append(body);

        Bytes out = added.startOfClass().copy(bytes, constantsEnd, methodsStart).u2(methods.size() + 1).append(method);
        return out.copy(bytes, methodsStart + 2, bytes.length).toByteArray();
    }

    /** Returns the lines on which a method uses an opcode on a string, or on a member such as "shop.Till.coins". */
    SortedSet<Integer> linesThatUse(String methodName, int opcode, String operand) {
        SortedSet<Integer> lines = new TreeSet<>();
        for (Member method : methods) {
            if (!method.name.equals(methodName) || method.code == 0) {
                continue;
            }
            int start = method.code + CODE_HEADER;
            int end = start + u4(start - 4);
            // Operands are not told from opcodes, since hardly any would be followed by the number of that very constant.
            for (int at = start; at + 2 < end; at++) {
                if (u1(at) == opcode && operand.equals(describe(opcode == LDC ? u1(at + 1) : u2(at + 1)))) {
                    lines.add(lineAt(end, at - start));
                }
            }
        }
        return lines;
    }

    /** Returns the line of a position in the code that ends at some offset, or 0 if the class has no lines. */
    private int lineAt(int codeEnd, int position) {
        int offset = codeEnd + 2 + 8 * u2(codeEnd); // The handlers come first.
        int attributeCount = u2(offset);
        offset += 2;
        int line = 0;
        int nearest = -1;
        for (int i = 0; i < attributeCount; i++) {
            int end = offset + ATTRIBUTE_HEADER + u4(offset + 2);
            boolean hasLines = text(u2(offset)).equals("LineNumberTable");
            for (int entry = offset + ATTRIBUTE_HEADER + 2; hasLines && entry < end; entry += 4) {
                if (u2(entry) <= position && u2(entry) > nearest) {
                    nearest = u2(entry);
                    line = u2(entry + 2);
                }
            }
            offset = end;
        }
        return line;
    }

    /** Returns the text of a string, or the full name of a member. For any other number it returns null. */
    private String describe(int number) {
        int offset = number < constants.length ? constants[number] : 0;
        int tag = offset > 0 ? bytes[offset] : 0;
        if (tag == STRING) {
            return text(u2(offset + 1));
        }
        if (tag != FIELD && tag != METHOD) {
            return null;
        }
        String owner = text(u2(constants[u2(offset + 1)] + 1));
        return owner.replace('/', '.') + "." + text(u2(constants[u2(offset + 3)] + 1));
    }

    private Member find(String name) {
        for (Member method : methods) {
            if (method.name.equals(name) && method.descriptor.equals("()V")) {
                return method;
            }
        }
        return null;
    }

    /** Returns the number of the constant that has the class's name. */
    private int ownName() {
        return u2(constants[u2(constantsEnd + 2)] + 1);
    }

    private String text(int number) {
        return new String(bytes, constants[number] + 3, u2(constants[number] + 1), StandardCharsets.UTF_8);
    }

    private int u1(int offset) {
        return bytes[offset] & 0xff;
    }

    private int u2(int offset) {
        return u1(offset) << 8 | u1(offset + 1);
    }

    private int u4(int offset) {
        return u2(offset) << 16 | u2(offset + 2);
    }

    /** Constants that go after the class's own. Each method that adds one returns its number. */
    private final class Additions {
        private final Bytes written = new Bytes();
        private int count = constants.length;

        int text(String text) {
            byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
            written.u1(UTF8).u2(encoded.length).copy(encoded, 0, encoded.length);
            return count++;
        }

        int constant(int tag, int... parts) {
            written.u1(tag);
            for (int part : parts) {
                written.u2(part);
            }
            return count++;
        }

        int method(String owner, String name, String descriptor) {
            return constant(METHOD, constant(CLASS, text(owner)), constant(NAME_AND_TYPE, text(name), text(descriptor)));
        }

        /** Returns the class up to the end of its constants, with these among them. */
        Bytes startOfClass() {
            Bytes out = new Bytes().copy(bytes, 0, CONSTANT_COUNT_OFFSET).u2(count);
            return out.copy(bytes, CONSTANT_COUNT_OFFSET + 2, constantsEnd).append(written);
        }
    }

    private static final class Bytes extends ByteArrayOutputStream {
        Bytes u1(int value) {
            write(value);
            return this;
        }

        Bytes u2(int value) {
            return u1(value >> 8).u1(value);
        }

        Bytes u4(int value) {
            return u2(value >> 16).u2(value);
        }

        Bytes copy(byte[] source, int from, int to) {
            write(source, from, to - from);
            return this;
        }

        Bytes append(Bytes other) {
            return copy(other.buf, 0, other.count);
        }
    }
}
