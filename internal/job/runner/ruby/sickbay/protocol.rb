# frozen_string_literal: true

%w[coverage environment events json named rules variables].each { |part| require File.join(__dir__, part) }

# What the hooks share.
module Sickbay
  autoload :Conductor, File.join(__dir__, 'conductor')
  autoload :Copy, File.join(__dir__, 'copy')
  autoload :Shard, File.join(__dir__, 'shard')
  autoload :Source, File.join(__dir__, 'source')
  autoload :State, File.join(__dir__, 'state')
  autoload :Watcher, File.join(__dir__, 'watcher')

  # Where the runner was loaded. Ruby knows a file that it was told to run only by the path that was typed.
  DIRECTORY = Dir.pwd
  LONGEST_REASON = 500

  class << self
    # @return [Hash] how sickbay has armed the command
    def armed
      @armed ||= read('armed.json')
    end

    # @return [Hash] what sickbay asks of the hook
    def request
      @request ||= read('request.json')
    end

    # @param path [String]
    # @param directory [String] where the runner started
    # @return [String] a file's path as results have it
    def relative(path, directory)
      Json.utf8(File.expand_path(path, directory)).delete_prefix(File.join(request['root'], ''))
    end

    # @param note [String] the request's, for the test's action
    # @param failures [Array<Hash{Symbol => String}>] as an attempt has them
    # @return [String] the reason of the skip that stands for a muted failure in the runner's own reports
    def muted_reason(note, failures)
      reason = failures.map { |failure| failure[:message] }.join('; ').split.join(' ')
      "#{note}: #{reason[0, LONGEST_REASON]}"
    end

    private

    def read(name)
      Json.parse(File.binread(File.join(FOLDER, name)).force_encoding('UTF-8'))
    end
  end
end
