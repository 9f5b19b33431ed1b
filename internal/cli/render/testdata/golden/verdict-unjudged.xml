<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sickbay" tests="1" failures="0" errors="1" skipped="0">
  <testsuite name="sickbay: outside tests" tests="1" failures="0" errors="1" skipped="0">
    <properties>
      <property name="sickbay.separator" value=""></property>
    </properties>
    <testcase name="the run did not finish" classname="sickbay.error">
      <error message="the run did not finish"></error>
    </testcase>
  </testsuite>
</testsuites>
