<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sickbay" tests="1" failures="0" errors="0" skipped="0">
  <testsuite name="cart.spec.ts" tests="1" failures="0" errors="0" skipped="0">
    <properties>
      <property name="sickbay.separator" value=" › "></property>
    </properties>
    <testcase name="cart › starts empty" classname="cart.spec.ts" file="cart.spec.ts" line="12" time="0.250"></testcase>
  </testsuite>
</testsuites>
